"""The standard transcripts, beside ccusage and agentsview."""

from collections.abc import Iterator

from benchmarks import questions
from benchmarks.bench import Bench
from benchmarks.results import Result, at_most, faster, peak_memory


def measure(bench: Bench) -> Iterator[Result]:
    (data, truth), store, peers = bench.transcripts(), bench.store("transcripts"), bench.peers

    def first_answer(_round: int) -> float:
        store.clear()
        return questions.ingest(store, data) + questions.spend(store, truth)

    def ccusage(number: int) -> float:
        since = questions.window_start(truth, number)
        return questions.peer_spend("ccusage", peers.ccusage_daily(data, since), truth, since)

    def agentsview(number: int) -> float:
        since = questions.window_start(truth, number)
        return questions.peer_spend("agentsview", peers.agentsview_daily(data, since), truth, since)

    yield peak_memory("first ingest of the transcripts", store.first_ingest_peak_bytes(data))

    first, one_ccusage_run = bench.medians(first_answer, ccusage, slow=True)
    peers.reset_agentsview()
    first_agentsview = peers.agentsview_sync(data).seconds + agentsview(0)
    yield faster("First ingest and first report", first, "ccusage", one_ccusage_run, 1)
    yield faster("First ingest and first report", first, "agentsview", first_agentsview, 20)

    warm, warm_agentsview, warm_ccusage, summary = bench.medians(
        lambda number: questions.spend(store, truth, number + 1),
        lambda number: agentsview(number + 1),
        lambda number: ccusage(number + 1),
        lambda _: questions.summary(store, sessions_count=truth["sessions"]),
    )
    yield faster("Warm spend report", warm, "agentsview", warm_agentsview, 2)
    yield faster("Warm spend report", warm, "ccusage", warm_ccusage, 10)
    yield at_most("Summary", summary, "warm spend report", warm)

    limit = f"limit (agentsview takes {peers.agentsview_bytes() / 1e6:.0f} MB)"
    yield at_most("Store and cache", store.size() / 1e6, limit, 60 * bench.scale, unit="MB")

    idle, idle_agentsview = bench.medians(
        lambda _: questions.ingest(store, data, nothing_new=True), lambda _: peers.agentsview_sync(data).seconds
    )
    yield faster("Ingest with nothing new", idle, "agentsview", idle_agentsview, 1)
