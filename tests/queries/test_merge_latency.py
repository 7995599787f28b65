import pytest

from telemetry.facts import Context, PullSighting, Review, Witness
from tests.sources.catalyst_records import (
    feed,
    flat,
    iso,
    merge,
    micros,
    offset,
    otel,
    owner,
    phase_file,
    side_by_side,
    signal,
    state,
    url,
    webhook,
)

CREATED = flat(10, "worker-pr-created", pr=7, url=url())
NOTED = signal("done", 0, 99, pr={"number": 7, "url": url(), "prOpenedAt": iso(12), "mergedAt": iso(95)})
FLAT_WEBHOOK = {"ts": iso(5), "event": "github.pr.opened", "schemaVersion": 2, "scope": {"repo": "acme/shop", "pr": 7}}


def merged(at, ticket="PAY-1", run="wave", pr=7, **detail):
    return flat(at, "worker-pr-merged", ticket, run, pr=pr, **detail)


# Records, then each pull request's repository, state, opening and end.
CASES = {
    "events alone": ([CREATED, merged(100)], [("shop", "merged", 10, 100)]),
    "a worker outranks events": ([CREATED, merged(90), NOTED], [("shop", "merged", 12, 95)]),
    "GitHub outranks a worker": ([NOTED, merge(120, 97)], [("shop", "merged", 12, 97)]),
    "a replay moves nothing": (
        [webhook(0, "opened"), webhook(50, "closed"), webhook(900, "opened"), webhook(800, "closed")],
        [("shop", "closed", 0, 50)],
    ),
    "an edit of a merged one is no merge": (
        [webhook(0, "opened"), webhook(50, "labeled", "merged", merged=True)],
        [("shop", "open", 0, None)],
    ),
    "a merge without its time": ([FLAT_WEBHOOK, webhook(50, "closed", merged=True)], [("shop", "merged", 5, 50)]),
    "reopened": ([webhook(0, "opened"), webhook(5, "closed"), webhook(9, "reopened")], [("shop", "open", 0, None)]),
    "closed again": (
        [webhook(0, "opened"), webhook(5, "closed"), webhook(9, "reopened"), webhook(20, "closed")],
        [("shop", "closed", 0, 20)],
    ),
    "the earliest opening": (
        [webhook(3, "opened", draft=True), CREATED, otel(99, "session.pr_opened", owner(), pr=7, url=url())],
        [("shop", "open", 3, None)],
    ),
    "an object in a status event": (
        [flat(8, "worker-status-terminal", to="pr-created", pr={"number": 7, "url": url()}), merge(60, 50)],
        [("shop", "merged", 8, 50)],
    ),
    "opened before the log began": ([webhook(9, "synchronize")], [("shop", "open", None, None)]),
    "letter case": ([CREATED, merge(60, 50, repo="Acme/SHOP")], [("shop", "merged", 10, 50)]),
    "two hosts": (
        [
            CREATED,
            flat(20, "worker-pr-created", run="next-wave", pr=7, url=url(forge="git.example.com")),
            merged(70, run="next-wave"),
        ],
        [("shop", "open", 10, None), ("shop", "merged", 20, 70)],
    ),
    "a bare number takes the repository named for that number": (
        [CREATED, flat(60, "worker-pr-created", pr=8, url=url(8, "acme/site")), merged(70)],
        [("shop", "merged", 10, 70), ("site", "open", 60, None)],
    ),
    "or its own run's": (
        [CREATED, flat(60, "worker-pr-created", run="next-wave", pr=7, url=url(7, "acme/site")), merged(70)],
        [("shop", "merged", 10, 70), ("site", "open", 60, None)],
    ),
    "or its ticket's": ([CREATED, merged(70, run="next-wave")], [("shop", "merged", 10, 70)]),
    "or the state file's": (
        [state({"PAY-1": {}}), flat(10, "worker-pr-created", pr=7), merge(60, 50)],
        [("shop", "merged", 10, 50)],
    ),
    "phase files": (
        [
            phase_file("implement", "running", 0, 9, draftPr={"number": 7, "url": url()}),
            webhook(4, "opened"),
            phase_file("monitor-merge", "done", 20, 60, 60, pr={"number": 7, "mergedAt": iso(55)}),
        ],
        [("shop", "merged", 4, 55)],
    ),
}


@pytest.mark.parametrize("seed", [None, 1])
def test_pull_requests_in_any_order(fleet, seed):
    found = {name: [] for name in CASES}
    for row in feed(fleet, side_by_side(CASES), seed).sql("select * from pull_requests order by opened_at"):
        number, repo = row["repo"].removeprefix("acme").split("/")
        found[list(CASES)[int(number) - 1]].append(
            (repo, row["state"], offset(row["opened_at"]), offset(row["ended_at"]))
        )
    assert found == {name: pulls for name, (_, pulls) in CASES.items()}


def remarks(answer):
    return {remark.code: remark.count for remark in answer.remarks}


def test_doubtful_merges_are_counted_but_not_measured(fleet):
    backwards = [webhook(90, "opened", number=8), merge(95, 80, number=8)]
    answer = feed(fleet, [CREATED, merge(60, 50), *backwards, merge(60, 50, number=9)]).report("merge-latency")
    assert (answer.total["merged"], answer.total["p50_seconds"], answer.total["max_seconds"]) == (3, 40, 40)
    assert {row["team"]: row["merged"] for row in answer.rows} == {"PAY": 1, "(unattributed)": 2}
    assert remarks(answer) == {"unknown_latency": 2}


def test_equal_numbers_without_a_repository_stay_apart(fleet):
    opened = [flat(0, "worker-pr-created", ticket, pr=7) for ticket in ("PAY-1", "WEB-2")]
    answer = feed(fleet, [*opened, merged(30)]).report("merge-latency")
    assert [(row["team"], row["open"], row["p50_seconds"]) for row in answer.rows] == [("PAY", 0, 30), ("WEB", 1, None)]
    assert remarks(answer) == {"unknown_repository": 2}


def test_a_window_takes_a_pull_request_by_its_end(fleet):
    feed(fleet, [CREATED, merge(110, 100), webhook(20, "opened", number=8), webhook(200, "closed", number=8)])

    def counts(since, until):
        total = fleet.report("merge-latency", since=iso(since), until=iso(until)).total
        return total["merged"], total["open"], total["closed"], total["p50_seconds"], total["oldest_open_seconds"]

    assert counts(None, 10) == (0, 0, 0, None, None)
    assert counts(50, 100) == (0, 2, 0, None, 90)
    assert counts(100, 150) == (1, 1, 0, 90, 130)
    assert counts(150, None) == (0, 0, 1, None, None)


def from_github(branch):
    context = Context("github", repo="acme/shop", branch=branch)
    times = {"opened_us": micros(15), "merged_us": micros(115), "closed_us": micros(116)}
    return PullSighting(context, micros(500), 7, Witness.GITHUB, "github.com", "merged", **times, author="ana")


def test_first_review_leaves_out_the_author(fleet):
    reviews = {20: "Ana", 45: "ben", 80: "cy"}
    context = Context("github", repo="acme/shop")
    fleet.store(
        from_github("main"), *(Review(context, micros(at), 7, "github.com", who) for at, who in reviews.items())
    )
    total = feed(fleet, [CREATED, NOTED]).report("merge-latency").total
    assert (total["merged"], total["p50_seconds"], total["first_review_p50_seconds"]) == (1, 100, 30)


def test_a_stated_ticket_outranks_the_branch(fleet):
    fleet.configure('ticket_prefixes = ["WEB"]')
    fleet.store(from_github("ana/web-4-cart"))
    assert fleet.column("merge-latency", "ticket", "merged") == {"WEB-4": 1}
    assert feed(fleet, [merged(900, url=url())]).column("merge-latency", "ticket", "merged") == {"PAY-1": 1}


def test_catalysts_own_session_ties_a_pull_request_to_its_ticket(fleet):
    lines = {"session-started": {"ticket": "PAY-1"}, "pr-opened": {"pr": 7, "url": url()}}
    feed(fleet, [{"ts": iso(0), "event": name, "session": "sess_1", "detail": each} for name, each in lines.items()])
    assert fleet.column("merge-latency", "team", "open") == {"PAY": 1}


def test_a_pull_request_takes_its_tickets_labels(fleet):
    fleet.store(from_github("pay-1-cart"))
    feed(fleet, [otel(0, "orchestrator.worker.dispatched", owner(), {"team": "checkout"})])
    assert fleet.column("merge-latency", "team", "merged") == {"checkout": 1}
