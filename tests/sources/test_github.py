import json

import pytest

from telemetry.errors import BadRecordError
from telemetry.facts import Context, PullSighting, Review, Witness
from telemetry.sources.base import Origin
from telemetry.sources.github import GitHub
from telemetry.sources.registry import recognise
from tests.pull.servers import at, micros, rest_pull, rest_review

URL = "https://github.com/acme/shop/pull/7"
MERGED = rest_pull(7, state="closed", merged_at=at("03:00"), closed_at=at("03:01"), updated_at=at("05:00"))
GH_MERGED = {
    "url": URL,
    "number": 7,
    "state": "MERGED",
    "author": {"login": "ada", "is_bot": False},
    "headRefName": "pay-7-fix",
    "createdAt": at("01:00"),
    "mergedAt": at("03:00"),
    "closedAt": at("03:01"),
    "updatedAt": at("05:00"),
}
REVIEW = Review(Context("github", repo="acme/shop"), micros("02:00"), 7, "github.com", "bo")


def parse(record):
    assert recognise(record) is GitHub
    return list(GitHub().parse(json.dumps(record).encode(), Origin()))


@pytest.mark.parametrize("record", [MERGED, GH_MERGED, {"action": "labeled", "number": 7, "pull_request": MERGED}])
def test_rest_gh_and_webhooks_state_the_same(record):
    context = Context("github", repo="acme/shop", branch="pay-7-fix", user="ada")
    times = micros("01:00"), micros("03:00"), micros("03:01")
    assert parse(record) == [
        PullSighting(context, micros("05:00"), 7, Witness.GITHUB, "github.com", "merged", *times, "ada")
    ]


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({"state": "closed", "merged_at": None, "merge_commit_sha": "0f3a"}, "closed"),
        ({"state": "closed"}, None),
        ({"state": "open", "auto_merge": {"merge_method": "squash"}}, "open"),
        ({"state": "CLOSED", "mergedAt": "0001-01-01T00:00:00Z"}, "closed"),
        ({"state": "MERGED"}, "merged"),
        ({"closedAt": None}, "open"),
        ({"closedAt": at("03:00"), "mergedAt": None}, "closed"),
        ({"closedAt": at("03:00")}, None),
        ({}, None),
    ],
)
def test_a_key_that_was_not_saved_is_unknown(fields, state):
    [pull] = parse({"url": URL, "number": 7} | fields)
    assert (pull.state, pull.merged_us) == (state, None)


@pytest.mark.parametrize(
    ("url", "forge"),
    [
        ("https://api.github.com/repos/Acme/Shop/pulls/7", "github.com"),
        ("https://api.acme.ghe.com/repos/acme/shop/pulls/7", "acme.ghe.com"),
        ("https://git.example/api/v3/repos/acme/shop/pulls/7", "git.example"),
        ("https://git.example:8443/acme/shop/pull/7", "git.example"),
    ],
)
def test_an_api_address_names_the_same_pull_request_as_its_page(url, forge):
    [pull] = parse({"url": url, "createdAt": at("01:00")})
    assert (pull.forge, pull.context.repo, pull.number) == (forge, "acme/shop", 7)


def test_an_app_has_one_name():
    assert parse(GH_MERGED | {"author": {"login": "app/renovate"}})[0].author == "renovate[bot]"


@pytest.mark.parametrize(
    "record",
    [
        rest_review(7, "bo", "02:00"),
        {"7": [rest_review(7, "bo", "02:00", html_url=None)]},
        {"action": "submitted", "pull_request": MERGED, "review": rest_review(7, "bo", "02:00", state="approved")},
        GH_MERGED | {"reviews": [{"author": {"login": "bo"}, "state": "COMMENTED", "submittedAt": at("02:00")}]},
    ],
)
def test_reviews_in_every_shape(record):
    assert parse(record)[-1] == REVIEW


@pytest.mark.parametrize(
    "fields",
    [
        {"state": "PENDING"},
        {"submitted_at": None},
        {"user": {"login": "Copilot", "type": "Bot"}},
        {"user": {"login": "copilot-pull-request-reviewer"}},
    ],
)
def test_bots_and_drafts_are_no_reviews(fields):
    assert parse(rest_review(7, "bo", "02:00", **fields)) == []


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"number": 7, "mergedAt": None}, "add `url`"),
        ({"message": "Bad credentials", "documentation_url": "https://docs.github.com/rest"}, "an error"),
        (MERGED | {"merged_at": "soon"}, "a time"),
    ],
)
def test_what_cannot_be_placed_is_rejected(record, cause):
    with pytest.raises(BadRecordError, match=cause):
        parse(record)


@pytest.mark.parametrize(
    "record",
    [
        {},
        {"1": [2]},
        {"url": URL, "note": "a bookmark"},
        {"number": 7, "url": "https://github.com/acme/shop/issues/7", "createdAt": at("01:00")},
    ],
)
def test_other_json_is_not_claimed(record):
    assert not GitHub.recognises(record)
