"""Writes requests, merged with what the store already holds of them, and priced."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain
from zlib import crc32

import msgspec
from msgspec.structs import astuple

from telemetry.facts import Request
from telemetry.store.batch import Row
from telemetry.store.contexts import Contexts
from telemetry.store.merge import absorb, claim, joined_context, merged
from telemetry.store.tariffs import Tariffs

_COLUMNS = """record_id, alias, context_id, rank, seen_us, at_us, model, variant, tools,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens, web_searches,
    reported_nano, priced_nano, rate_id, owner_context_id, shows, shared, record_crc, alias_crc"""
_VALUES = ", ".join("?" * len(_COLUMNS.split(",")))

type Sighting = tuple[int, Request]  # with its context's id
_READING = slice(3, 16)  # the columns that records state; the others follow from them


class Tally:
    """Counts a changed row once, and a row of this writer's own not again, wherever its commits happen to fall."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._last_old_id: int = connection.execute("select coalesce(max(id), 0) from requests").fetchone()[0]
        self._changed: set[int] = set()

    def is_first_change(self, row_id: int) -> bool:
        if row_id > self._last_old_id or row_id in self._changed:
            return False
        self._changed.add(row_id)
        return True


class RequestWriter:
    """Collects one transaction's sightings, and stores them in bulk."""

    def __init__(
        self, connection: sqlite3.Connection, contexts: Contexts, tariffs: Tariffs, tally: Tally | None = None
    ) -> None:
        self._connection = connection
        self._contexts = contexts
        self._tariffs = tariffs
        self._tally = tally or Tally(connection)
        self.pending: list[Sighting] = []

    def flush(self) -> int:
        """Stores what is pending, and returns the number of sightings that were new or changed."""
        pending, self.pending = self.pending, []
        if not pending:
            return 0
        self._contexts.mark_requests({context_id for context_id, _ in pending})
        replies = self._join_aliases(pending)
        groups: dict[str, list[Sighting]] = {}
        for sighting in pending:
            groups.setdefault(sighting[1].id, []).append(sighting)
        stored = self._stored_rows(replies, groups)
        inserts: list[Row] = []
        updates: list[Row] = []
        added = 0
        for request_id, group in groups.items():
            if len(group) == 1 and request_id not in stored:
                context_id, request = group[0]
                inserts.append(self._row(context_id, request, request, context_id, 1, 0))
                added += 1
            else:
                added += self._merge(request_id, group, stored.get(request_id, []), inserts, updates)
        # "or fail" spares SQLite a journal for each row. An error rolls the whole transaction back anyway.
        self._connection.executemany(f"insert or fail into requests ({_COLUMNS}) values ({_VALUES})", inserts)
        self._connection.executemany(f"update requests set ({_COLUMNS}) = ({_VALUES}) where id = ?", updates)
        return added

    def _join_aliases(self, pending: list[Sighting]) -> dict[str, str]:
        """Gives each sighting that knows only an alias the id of the reply that has it. Returns those ids by alias."""
        bare = [request for _, request in pending if request.id == request.alias]
        if not bare and not self._connection.execute("select 1 from requests where record_id = alias").fetchone():
            return {}
        known = [(request.alias, request.id) for _, request in pending if request.alias]
        known += [(row[1], row[0]) for row in self._find("alias_crc", {request.id for request in bare})]
        replies = {alias: reply for alias, reply in sorted(known, reverse=True) if alias and alias != reply}
        for request in bare:
            request.id = replies.get(request.id, request.id)
        return replies

    def _stored_rows(self, replies: dict[str, str], request_ids: Iterable[str]) -> dict[str, list[Row]]:
        """The rows of these requests, with those that were stored under an alias before its reply was known."""
        stored: dict[str, list[Row]] = {}
        for row in self._find("record_crc", chain(request_ids, replies)):
            stored.setdefault(replies.get(row[0]) or row[0], []).append(row)
        return stored

    def _find(self, column: str, ids: Iterable[str]) -> Iterator[Row]:
        checksums = msgspec.json.encode(sorted(set(map(crc32, map(str.encode, ids))))).decode()
        select = f"select {_COLUMNS}, requests.id from json_each(?) cross join requests on {column} = value"
        return self._connection.execute(select, (checksums,))

    def _merge(
        self, request_id: str, new: list[Sighting], old: list[Row], inserts: list[Row], updates: list[Row]
    ) -> int:
        old_rows = {(row[2], row[1]): row for row in old}
        sightings = {place: self._sighting(request_id, row) for place, row in old_rows.items()}
        # The same sighting in a copied file gets a row, for that file's labels, but it is no news.
        seen = {(request.context, request.alias) for request in sightings.values()}
        added = len({(request.context, request.alias) for _, request in new} - seen)
        for context_id, request in new:
            known = sightings.setdefault((context_id, request.alias), request)
            if known is not request:
                absorb(known, request)
        for row in self._rows([(context_id, request) for (context_id, _), request in sightings.items()]):
            before = old_rows.get((row[2], row[1]))
            if before is None:
                inserts.append(row)
            elif before[:-1] != row:
                updates.append((*row, before[-1]))
                added += before[_READING] != row[_READING] and self._tally.is_first_change(before[-1])
        return added

    def _rows(self, group: list[Sighting]) -> Iterator[Row]:
        group.sort(key=lambda sighting: (claim(sighting[1]), self._contexts.place(sighting[0])))
        ranked = [request for _, request in group]
        whole, joined = merged(ranked), joined_context(ranked)
        owner: int | None = group[0][0]
        if joined != ranked[0].context:
            owner = self._contexts.id_of(joined, joined=True, machine=self._contexts.place(group[0][0])[0])
        sources: dict[str | None, set[str]] = {}
        for request in ranked:
            sources.setdefault(request.context.session, set()).add(request.context.source)
        unshown = set(sources)
        for context_id, request in group:
            session = request.context.session
            yield self._row(context_id, request, whole, owner, int(session in unshown), int(len(sources[session]) > 1))
            owner = None
            unshown.discard(session)

    def _row(self, context_id: int, own: Request, whole: Request, owner: int | None, shows: int, shared: int) -> Row:
        fields = astuple(whole)
        _, at_us, _, model, fresh, output, read, written, hour, searches, reported, _, _, variant, tools = fields
        rate_id, tariff = self._tariffs.of(model, at_us, variant)
        priced, alias = tariff and tariff.cost_nano(fresh, output, read, written, hour, searches), own.alias
        return (
            own.id, alias, context_id, own.rank, own.at_us, at_us, model, variant, tools,
            fresh, output, read, written, hour, searches,
            reported, priced, rate_id, owner, shows, shared, crc32(own.id.encode()), alias and crc32(alias.encode()),
        )  # fmt: skip

    def _sighting(self, request_id: str, row: Row) -> Request:
        _, alias, context_id, rank, seen_us, _, model, variant, tools = row[:9]
        request = Request(self._contexts.load(context_id), seen_us, request_id, model, *row[9:16])
        request.alias, request.rank, request.variant, request.tools = alias, rank, variant, tools
        return request
