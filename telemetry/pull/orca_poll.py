"""One pass over a workspace: list every session, and read the events of those with news."""

from typing import Any

import msgspec
from msgspec import Struct

from telemetry.clock import present_us
from telemetry.facts import Context
from telemetry.pull.client import ApiError
from telemetry.pull.journal import Journal
from telemetry.pull.orca_api import SessionsApi
from telemetry.sources.orca import SessionLog
from telemetry.sources.orca_records import Session

LAG_US = 5 * 60 * 10**6  # how far the list of events may trail the session
_FAILURES_IN_A_ROW = 3  # sessions that fail before the server as a whole is taken to be down


class Progress(Struct, omit_defaults=True):
    """How far one session has been read."""

    log: SessionLog
    viewer: str  # which key listed it
    since_us: int = 0
    unread: bool = True  # its record shows news that no fact holds yet
    settled: bool = False  # its list of events can no longer change unless its record does


class Poll:
    def __init__(self, api: SessionsApi, journal: Journal) -> None:
        self._api, self._journal = api, journal
        self._known = journal.states(Progress)
        self._failures: list[ApiError] = []
        self._failures_in_a_row = 0
        self.listed: set[str] = set()
        self.running: list[str] = []

    def run(self) -> None:
        """A session that cannot be read does not hold up the others; its error is raised at the end."""
        with self._journal.committing():
            for page in self._api.sessions():
                for record in page:
                    self._read(record)
                    self._journal.commit_if_due()
            self._look_for_missing()
            self._journal.result.listed = len(self.listed)
            if self._failures:
                raise self._failures[0]

    def take(self, session_id: str, record: Any) -> bool:
        """Reads one event, from a list or a stream. False if it is still queued."""
        progress = self._known.get(session_id)
        if progress is None:  # the store was replaced under a stream
            return True
        self._journal.remember(session_id, progress)
        with self._journal.rejecting(f"an event of {session_id}", record):
            facts = progress.log.read_event(record)
            self._journal.add(facts or ())
            return facts is not None
        return True

    def _read(self, record: Any) -> None:
        if isinstance(record, dict):
            self.listed.add(str(record.get("id")))  # a broken record is no deletion
        with self._journal.rejecting("a session", record):
            self._read_session(msgspec.convert(record, Session, strict=False))

    def _read_session(self, session: Session) -> None:
        fresh = Progress(SessionLog(Context(self._api.source), session.model), self._api.viewer)
        progress = self._known.get(session.id, fresh)
        progress.unread |= progress.log.adopt(session)
        self._known[session.id] = progress
        if progress.settled and not progress.unread:
            return
        try:
            progress.settled = self._read_events(session.id, progress) and not session.is_running
            gone = False
        except ApiError as error:
            if not (gone := error.status == 404):
                self._failed(error)
                return
        self._failures_in_a_row = 0
        log, now_us = progress.log, present_us()
        if progress.unread:
            self._journal.add(log.read_session(session))
        if gone:
            self._journal.add(log.read_deletion(now_us))
        elif session.is_running and session.id not in self.running:
            self.running.append(session.id)
        progress.unread = False
        progress.settled &= now_us - max(log.updated_us or 0, log.newest_us) > LAG_US
        self._journal.remember(session.id, progress)

    def _read_events(self, session_id: str, progress: Progress) -> bool:
        """Reads on from a little before the newest event. False if one is still queued."""
        log, complete = progress.log, True
        # Only events that a list has shown move the place: a stream starts at the present and leaves a gap.
        for page in self._api.events(session_id, progress.since_us):
            for record in page:
                complete &= self.take(session_id, record)
                if complete and isinstance(record, dict):  # Orca lists a queued event under the time it arrived
                    progress.since_us = max(progress.since_us, log.recent.get(str(record.get("id")), 0) - LAG_US)
            log.forget_before(progress.since_us - 10**6)  # the filter is cut to whole seconds
            self._journal.commit_if_due()
        return complete

    def _look_for_missing(self) -> None:
        """A session that has left the list is deleted, unless it belongs to another key's workspace."""
        present = {name: progress for name, progress in self._known.items() if name in self.listed}
        viewers = {self._api.viewer, *(progress.viewer for progress in present.values())}
        for session_id, progress in list(self._known.items()):
            if session_id not in present and progress.viewer in viewers and not progress.log.deleted:
                self._confirm_deletion(session_id, progress)
        for session_id, progress in present.items():
            if progress.viewer != self._api.viewer:
                progress.viewer = self._api.viewer
                self._journal.remember(session_id, progress)

    def _confirm_deletion(self, session_id: str, progress: Progress) -> None:
        try:
            record = self._api.session(session_id)
        except ApiError as error:
            if error.status != 404:
                raise
            self._journal.add(progress.log.read_deletion(present_us()))
            self._journal.remember(session_id, progress)
        else:
            self._read(record)

    def _failed(self, error: ApiError) -> None:
        self._failures.append(error)
        self._failures_in_a_row += 1
        about_all = error.status in (401, 403, 429) or error.wait
        if about_all or self._failures_in_a_row >= _FAILURES_IN_A_ROW:
            raise error
