import json
import time

import pytest

from telemetry.errors import TelemetryError
from telemetry.pull.github_api import locate
from tests.pull.servers import KEY, PRIVATE, GitHubServer, at, micros, rest_review

PULL = ("pull", "github", "Acme/Shop")


@pytest.fixture(autouse=True)
def five_pulls(github):
    for number in range(1, 6):
        github.pull(number, f"0{number}:00")


def numbers(store):
    return store.column("select distinct number from pull_sightings order by number")


def pages(github):
    return [int(call.query.get("page", 1)) for call in github.calls_to("/pulls$")]


def reviewed(github):
    return [int(call.path.split("/")[-2]) for call in github.calls_to("/reviews$")]


def test_every_page_of_pulls_and_reviews_is_read(github, store):
    github.pull(2, "02:00", state="closed", merged_at=at("02:00"), closed_at=at("02:00"))
    github.reviews[2] = [rest_review(2, login, "01:30") for login in ("bo", "cy", "ci[bot]", "di")]
    assert store.json(*PULL)["listed"] == 5
    assert store.rows("select number, merged_us from pull_sightings where state = 'merged'") == [(2, micros("02:00"))]
    assert store.column("select reviewer from reviews order by id") == ["bo", "cy", "di"]
    assert not store.holds(PRIVATE) and not store.holds(KEY)


def test_an_unchanged_repository_costs_one_request(github, store):
    store.json(*PULL)
    github.calls.clear()
    assert store.json(*PULL) == {"schema_version": 1, "listed": 0, "added": 0, "rejected": 0}
    assert len(github.calls) == 1


def test_only_what_changed_is_read(github, store):
    store.json(*PULL)
    github.calls.clear()
    github.pull(1, "09:00", state="closed", closed_at=at("09:00"))
    assert store.json(*PULL)["added"] == 1
    assert (pages(github), reviewed(github)) == ([1, 2], [1])


def test_a_failed_page_is_where_the_next_run_goes_on_and_a_pull_that_jumped_ahead_is_found(github, store):
    github.fail(r"&page=2", 502, times=5)
    assert "answered 502" in store.error(*PULL)
    assert numbers(store) == [4, 5]

    github.calls.clear()
    github.pull(1, "09:00")
    store.json(*PULL)
    assert pages(github)[:3] == [2, 3, 1]
    assert numbers(store) == sorted(reviewed(github)) == [1, 2, 3, 4, 5]


def test_reviews_go_on_where_the_rate_limit_stopped_them(github, store):
    github.fail("/3/reviews", 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3000)})
    assert "rate limit. What was read is kept: pull again after 20" in store.error(*PULL)
    github.calls.clear()
    store.json(*PULL)
    assert reviewed(github) == [3, 2, 1]


def test_reviews_that_always_fail_do_not_block_the_others_for_ever(github, store):
    github.fail("/5/reviews", 500, times=10)
    for _ in range(2):
        store.error(*PULL)
    assert set(reviewed(github)) == {1, 2, 3, 4, 5}


def test_saved_output_repeats_nothing_that_was_pulled_and_the_author_is_no_reviewer(github, store, fleet):
    github.pull(2, "02:00", state="closed", merged_at=at("02:00"), closed_at=at("02:00"))
    github.reviews[2] = [rest_review(2, "ada", "01:10"), rest_review(2, "bo", "01:30")]
    store.json(*PULL)
    slurped = json.dumps([list(github.pulls.values()), github.reviews[2]], indent=2).encode("utf-16")
    assert store.json("ingest", fleet.write("pulls.json", slurped))["added"] == 0
    total = store.json("report", "merge-latency")["total"]
    assert [total[name] for name in ("merged", "open", "p50_seconds", "first_review_p50_seconds")] == [1, 4, 3600, 1800]


def test_reviews_that_were_left_out_are_read_later(github, store):
    store.json(*PULL, "--no-reviews")
    assert reviewed(github) == []
    github.fail("/4/reviews", 404)
    store.json(*PULL)
    assert reviewed(github) == [5, 4, 3, 2, 1]


def test_each_kind_of_limit_is_waited_out(github, store, waits):
    github.fail("", 403, body={"message": "You have exceeded a secondary rate limit."}, times=2)
    github.fail("", 429, {"Retry-After": "3"})
    github.fail("", 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 100)})
    store.json(*PULL)
    assert waits == [60, 120, 3, pytest.approx(95, abs=6)]


@pytest.mark.parametrize(
    ("status", "message"), [(401, "refused GH_TOKEN"), (403, "single sign-on"), (404, "or it is private and hidden")]
)
def test_a_refusal_is_not_retried(github, store, status, message):
    github.fail("", status)
    assert message in store.error(*PULL)
    assert len(github.calls) == 1


def test_a_missing_repository_does_not_hold_up_the_next(store):
    assert "has no acme/gone" in store.error("pull", "github", "acme/gone", "acme/shop")
    assert numbers(store) == [1, 2, 3, 4, 5]


def test_a_renamed_repository_is_followed_and_remarked_on(github, store):
    github.fail("acme/old/pulls\\?", 301, {"Location": "/api/v3/repos/acme/shop/pulls?state=all"})
    store.json("pull", "github", "acme/old", "--no-reviews")
    assert "acme/old is now acme/shop" in store.said
    assert store.column("select distinct repo from contexts") == ["acme/shop"]
    assert {call.headers["Authorization"] for call in github.calls} == {f"Bearer {KEY}"}


@pytest.mark.parametrize(("status", "header", "form"), [(200, "Link", '<{}>; rel="next"'), (302, "Location", "{}")])
def test_another_origin_gets_no_token(github, store, status, header, form):
    with GitHubServer() as elsewhere:
        github.fail("", status, {header: form.format(f"{elsewhere.url}/repos/acme/shop/pulls")}, body=[])
        store.json(*PULL)
        assert [call.headers["Authorization"] for call in elsewhere.calls] == [None]


def test_a_page_that_links_to_itself_is_refused(github, store):
    github.fail("", 200, {"Link": '</repos/acme/shop/pulls?page=1>; rel="next"'}, body=[], times=9)
    assert "never ends" in store.error(*PULL)


def test_a_broken_pull_is_one_reject(github, store):
    github.pull(3, "03:00", created_at="yesterday")
    assert store.json(*PULL)["rejected"] == 1
    assert numbers(store) == [1, 2, 4, 5]


BOTH = {"GH_TOKEN": "a", "GITHUB_TOKEN": "b", "GH_ENTERPRISE_TOKEN": "c"}
ACTIONS = {"GITHUB_API_URL": "https://git.example/api/v3/", "GITHUB_TOKEN": "b"}


@pytest.mark.parametrize(
    ("name", "environ", "base", "variable"),
    [
        ("Acme/Shop", BOTH, "https://api.github.com", "GH_TOKEN"),
        ("git@github.com:acme/shop.git", BOTH, "https://api.github.com", "GH_TOKEN"),
        ("acme/shop", {"GH_ENTERPRISE_TOKEN": "c"}, "https://api.github.com", None),
        ("https://git.example/acme/shop/", BOTH, "https://git.example/api/v3", "GH_ENTERPRISE_TOKEN"),
        ("git.example/acme/shop", {"GH_TOKEN": "a"}, "https://git.example/api/v3", None),
        ("acme.ghe.com/acme/shop", BOTH, "https://api.acme.ghe.com", "GH_ENTERPRISE_TOKEN"),
        ("acme/shop", ACTIONS, "https://git.example/api/v3", "GITHUB_TOKEN"),
        ("github.com/acme/shop", ACTIONS, "https://api.github.com", None),
    ],
)
def test_each_host_gets_its_own_token(name, environ, base, variable):
    found_base, repo, credential = locate(name, environ)
    assert (found_base, repo, credential and credential.variable) == (base, "acme/shop", variable)


@pytest.mark.parametrize("name", ["shop", "acme/..", "acme/shop?x=1", "a/b/c/d", "https://me:key@git.example/a/b"])
def test_a_name_that_is_no_repository_is_refused(name):
    with pytest.raises(TelemetryError, match="OWNER/REPO"):
        locate(name, {})
