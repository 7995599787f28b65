"""Pulls a repository's pull requests, most recently updated first, and then the reviews of those that changed."""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import httpx2
import msgspec
from msgspec import Struct

from telemetry.config import Workspace
from telemetry.errors import TelemetryError
from telemetry.pull.client import ApiError, Notify
from telemetry.pull.github_api import RepositoryApi, locate
from telemetry.pull.journal import Journal, PullResult
from telemetry.sources import github
from telemetry.store.writer import Writer

OVERLAP_US = 5 * 60 * 10**6
_LIST = {"state": "all", "sort": "updated", "direction": "desc", "per_page": 100}


class Mark(Struct, omit_defaults=True):
    """The first page of a walk. What is updated later jumps ahead of the walk, and is left to the next."""

    updated_us: int = 0
    etag: str | None = None


class Progress(Struct, kw_only=True):
    """How far one repository has been read."""

    done: Mark
    walking: Mark
    next_url: str | None = None  # set while a walk is unfinished
    recent: dict[int, int] = {}  # when the pull requests inside the overlap were updated
    unreviewed: dict[int, tuple[str, str]] = {}  # the host and repository of those whose reviews are yet to be read


def pull_github(
    workspace: Workspace, names: Sequence[str], reviews: bool = True, notify: Notify = lambda _: None
) -> PullResult:
    """Reads what is new in each repository. One that fails does not hold up the others."""
    result, failures = PullResult(), []
    places = [locate(name, os.environ) for name in names]
    with Writer(workspace.db) as writer:
        for base, repo, credential in dict.fromkeys(places):
            with closing(RepositoryApi(base, repo, credential, notify)) as api:
                try:
                    _Repository(api, Journal(writer, f"{base}/repos/{repo}", result)).read(reviews)
                except ApiError as error:
                    failures.append(str(error))
    if failures:
        raise TelemetryError("\n".join(dict.fromkeys(failures)))
    return result


class _Repository:
    def __init__(self, api: RepositoryApi, journal: Journal) -> None:
        self._api, self._journal = api, journal
        self._progress = journal.states(Progress).get("progress") or Progress(done=Mark(), walking=Mark())
        self._names: set[str] = set()
        self._visited: set[str] = set()

    def read(self, reviews: bool) -> None:
        with self._journal.committing():
            if self._progress.next_url:
                self._finish_walk()
            self._start_walk()
            for number in list(self._progress.unreviewed) if reviews else ():
                self._read_reviews(number)

    def _start_walk(self) -> None:
        etag = self._progress.done.etag
        response = self._api.get(f"/repos/{self._api.repo}/pulls", _LIST, {"If-None-Match": etag} if etag else None)
        if response.status_code != 304:
            self._visited.clear()
            self._read_page(response, first=True)
            self._finish_walk()

    def _finish_walk(self) -> None:
        progress = self._progress
        while progress.next_url:
            self._read_page(self._follow(progress.next_url), first=False)

    def _read_page(self, response: httpx2.Response, first: bool) -> None:
        progress = self._progress
        records, next_url = self._api.page(response)
        if first:
            etag = response.headers.get("etag", "")
            progress.walking = Mark(progress.done.updated_us, etag if etag.isascii() else None)
        times = [at_us for record in records if (at_us := self._read_pull(record, first))]
        caught_up = bool(times) and times[-1] < progress.done.updated_us - OVERLAP_US
        progress.next_url = None if caught_up else next_url
        if not progress.next_url:
            progress.done, oldest_us = progress.walking, progress.walking.updated_us - OVERLAP_US
            progress.recent = {number: at_us for number, at_us in progress.recent.items() if at_us >= oldest_us}
        self._save()

    def _read_pull(self, record: Any, first: bool) -> int | None:
        """Stores the pull request if it has changed, and returns the time of its last update."""
        progress = self._progress
        self._journal.result.listed += 1
        with self._journal.rejecting("a pull request", record):
            pull = github.sighting(msgspec.convert(record, dict[str, Any]))
            at_us, repo = pull.at_us or 0, pull.context.repo or ""
            if first:
                progress.walking.updated_us = max(progress.walking.updated_us, at_us)
            if at_us >= progress.done.updated_us - OVERLAP_US:
                if repo != self._api.repo:
                    self._note_name(repo)
                    self._journal.add([github.renaming(self._api.repo, pull)])
                self._journal.add([pull])
                if progress.recent.get(pull.number) != at_us:
                    progress.recent[pull.number], progress.unreviewed[pull.number] = at_us, (pull.forge or "", repo)
            return at_us
        return None

    def _read_reviews(self, number: int) -> None:
        url: str | None = f"/repos/{self._api.repo}/pulls/{number}/reviews?per_page=100"
        try:
            while url:
                records, url = self._api.page(self._follow(url))
                for record in records:
                    with self._journal.rejecting(f"a review of #{number}", record):
                        review = msgspec.convert(record, dict[str, Any])
                        self._journal.add(github.reviews(review, *self._progress.unreviewed[number], number))
        except ApiError as error:
            if (error.status or 0) >= 500:  # goes to the back, lest it block the others on every run
                self._progress.unreviewed[number] = self._progress.unreviewed.pop(number)
                self._save()
            if error.status not in (404, 410):  # the pull request has been removed
                raise
        del self._progress.unreviewed[number]
        self._save()

    def _follow(self, url: str) -> httpx2.Response:
        if url in self._visited:
            self._progress.next_url = None
            raise self._api.endless()
        self._visited.add(url)
        return self._api.get(url)

    def _note_name(self, repo: str) -> None:
        if repo not in self._names:
            self._names.add(repo)
            self._api.notify(f"{self._api.repo} is now {repo}. Reports show its pull requests under the new name.")

    def _save(self) -> None:
        self._journal.remember("progress", self._progress)
        self._journal.commit_if_due()
