"""What sources observe. Each kind of fact has one table, whose columns are the fact's fields.

Times are UTC microseconds and money is nano-dollars. Unknown is None, never 0.
"""

from enum import IntEnum

from msgspec import Struct

NANO_PER_CENT = 10_000_000


class Context(Struct, frozen=True, cache_hash=True, gc=False, omit_defaults=True):
    """What a record states about whose work it is.

    Contexts that share a session or a ticket fill each other's gaps at query time, so a context with a session and a
    ticket links the two.
    """

    source: str
    agent: str | None = None
    session: str | None = None
    orchestrator: str | None = None
    ticket: str | None = None
    phase: str | None = None
    project_key: str | None = None  # outranks the ticket's prefix
    project: str | None = None  # yields to the ticket's prefix
    repo: str | None = None
    branch: str | None = None
    directory: str | None = None
    user: str | None = None
    host: str | None = None
    labels: tuple[tuple[str, str], ...] = ()  # sorted


class Fact(Struct, gc=False, omit_defaults=True):
    """Something that happened in a context. Unless a kind says otherwise, equal facts are stored once."""

    context: Context
    at_us: int | None


class Seen(Fact):
    """The context was in use. It has no table: like any fact, it widens the context's first and last time."""


class Rejected(Fact):
    """A broken part of a record whose other parts are sound. `id` tells it from other parts, and is only hashed."""

    cause: str
    id: str


class Event(Fact):
    """One line of an event log. Without an `id`, it is known by its record and its number among equal records."""

    name: str | None
    payload: str | None = None  # scrubbed JSON
    id: str | None = None


class Snapshot(Fact):
    """One content of a file that gets overwritten. It is known by its whole record, though `content` keeps less."""

    kind: str
    content: str  # scrubbed JSON


class Vitals(Fact):
    """Castellan's measures of a swarm's health."""

    circulation_score: float | None
    deferred_ratio: float | None
    cold_zone_count: int | None
    pane_pulse: float | None


class Rank(IntEnum):
    """How strongly a sighting of a request claims it for its session. The lowest wins."""

    REPORTED = 0  # the agent named the session as it made the request
    MAIN = 1  # a session's own conversation
    SIDE = 2  # a subagent's or a background session's lines, which may be copies
    UNTIMED = 3  # a line whose time is only a guess


class Request(Fact):
    """One sighting of a model call (grade 1). Sightings of one request are merged as they are stored.

    `id` is the reply's id. `alias` is the transport's request id: a source that knows nothing else passes it as both,
    and the sighting then joins the reply that has this alias. Requests that better records may replace have the name of
    their group there instead: see `SessionMark`.
    """

    id: str
    model: str | None
    input_tokens: int = 0  # the four counts do not overlap
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cache_write_1h_tokens: int = 0  # the part of the writes that lives an hour
    web_searches: int = 0
    reported_nano: int | None = None
    alias: str | None = None
    rank: int = Rank.MAIN.value
    variant: str = ""  # sorted words that change the rates: batch, fast, flex, priority, turn (many requests), us
    tools: str = ""  # the calls that the reply makes, as sorted `ID:NAME` words


class Rollup(Fact):
    """One model's part of a reading of a session's total (grade 2).

    An `account` is one way of reporting totals, such as the status line; a session's largest account counts. Within a
    `series`, running readings become increments, and any count that falls marks a restart. When the context names no
    session, each stretch between restarts is a session of its own. A series that has running readings ignores its
    others. Readings are ordered by time; if any lacks one, by `file_us` and `position`.
    """

    account: str
    series: str
    reading: str  # unique in the series and shared by a reading's parts; with `model`, the fact's identity
    running: bool = True  # False: the amounts are an increment already
    model: str | None = None
    cost_nano: int | None = None  # an account without any is priced from its tokens
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    cache_write_1h_tokens: int | None = None
    unsplit_tokens: int | None = None  # a count that the source does not split into the four
    turn_tokens: int | None = None  # used since the reading before; a smaller rise marks a restart
    variant: str = ""
    position: int | None = 0  # None: the record's line in its file
    file_us: int | None = None


class CopyKind(IntEnum):
    """Where an orchestrator wrote a cost down. The lowest that a run has counts."""

    PHASE_SIGNAL = 0
    SIGNAL = 1
    STATE = 2
    DATABASE = 3


class CostCopy(Fact):
    """An orchestrator's note of what a run cost (grade 3). Each `part` keeps its largest reading; parts add up."""

    kind: int
    part: str
    started_us: int | None = None
    ended_us: int | None = None
    model: str | None = None
    cost_nano: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None


class RunMark(Fact):
    """A moment in the life of a run (orchestrator, ticket). `sources/catalyst/marks.py` lists the kinds."""

    kind: str
    detail: str | None = None
    previous: str | None = None
    started_us: int | None = None
    pid: int | None = None


class Witness(IntEnum):
    """Who states a pull request's times. The lowest wins."""

    GITHUB = 1
    WORKER = 2
    EVENT = 3


class PullSighting(Fact):
    """What one record says of a pull request. The context holds its repository, branch and ticket."""

    number: int
    witness: int
    forge: str | None = None  # the host in its URL
    state: str | None = None  # open, closed or merged, as of `at_us`
    opened_us: int | None = None
    merged_us: int | None = None
    closed_us: int | None = None
    author: str | None = None


class Review(Fact):
    """A person's submitted review of a pull request in the context's repository."""

    number: int
    forge: str
    reviewer: str | None


class SessionMark(Fact):
    """A moment in the life of a session.

    Kinds: `created`; `status` (`detail` names it); `error` (one that is not retried; `detail` is its type); `retry` (an
    error that is); `reschedule`; `deleted`; `turn` (`seconds` of work just done); `active` (`seconds` of work so far);
    `caveat` (`detail` is the code of a remark that the session's figures deserve).

    Two kinds speak of the requests whose alias is `id`. `replaced`: they do not count. `stand-in`: they count only in a
    session of which their source has no other request.
    """

    kind: str
    detail: str | None = None
    seconds: float | None = None
    id: str | None = None  # keeps apart marks that are otherwise equal


class ToolCall(Fact):
    """What one record says of a tool call. Sightings are joined by `id` at query time."""

    id: str
    name: str | None = None
    failed: bool | None = None
