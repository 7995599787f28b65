"""GitHub's pull requests and reviews, as its REST API, its webhooks and `gh --json` give them."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Struct

from telemetry.errors import BadRecordError
from telemetry.facts import Context, Fact, PullSighting, Review, Seen, Witness
from telemetry.sources.base import Origin, Parser
from telemetry.sources.values import Moment, to_branch, to_micros

SOURCE = "github"

_PULL_URL = re.compile(
    r"https?://(?:[^/@]*@)?(?:(?:api|www)\.(?=github\.com|[^./]+\.ghe\.com))?([^/:]+)(?::\d+)?"
    r"(?:(?:/api/v3)?/repos)?/([^/]+/[^/]+)/pulls?/(\d{1,9})(?:[/#?].*)?"
)
_GH_NAMES = {
    "author": "user",
    "closedAt": "closed_at",
    "createdAt": "created_at",
    "mergedAt": "merged_at",
    "submittedAt": "submitted_at",
    "updatedAt": "updated_at",
}
_PULL_KEYS = ("headRefName", "mergedAt", "createdAt", "merged_at")
# `gh` does not say which reviewers are apps.
_REVIEW_APPS = {"chatgpt-codex-connector", "coderabbitai", "copilot-pull-request-reviewer", "github-actions"}
_UNSET_TIME = "0001-01-01T00:00:00Z"


class _User(Struct):
    login: str | None = None
    type: str | None = None
    is_bot: bool = False

    @property
    def name(self) -> str | None:
        """The login as REST spells it."""
        return f"{self.login[4:]}[bot]" if self.login and self.login.startswith("app/") else self.login or None


class _Head(Struct):
    ref: str | None = None


class _Pull(Struct):
    state: Annotated[str, msgspec.Meta(pattern="(?i)^(open|closed|merged)$")] | None = None
    created_at: Moment | None = None
    updated_at: Moment | None = None
    merged_at: Moment | None = None
    closed_at: Moment | None = None
    user: _User | None = None
    head: _Head | None = None
    gh_branch: str | None = msgspec.field(default=None, name="headRefName")


class _Review(Struct):
    state: str = ""
    submitted_at: Moment | None = None
    user: _User | None = None


class GitHub(Parser):
    """Saved output of the REST API or of `gh`, and saved webhook bodies."""

    name: ClassVar[str] = SOURCE

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        if _is_by_number(record):
            return any(isinstance(item, dict) and cls.recognises(item) for items in record.values() for item in items)
        if "action" in record and isinstance(record.get("pull_request"), dict):
            return True
        return bool(_locate(record)) or _is_error(record) or _lacks_url(record)

    def parse(self, record: bytes, origin: Origin) -> Iterable[Fact]:
        return _facts(msgspec.json.decode(record))


def sighting(record: dict[str, Any]) -> PullSighting:
    """What a REST or `gh` pull request states."""
    forge, repo, number = _place(record)
    pull = msgspec.convert(_as_rest(record), _Pull, strict=False)
    opened, merged, closed = _time(pull.created_at), _time(pull.merged_at), _time(pull.closed_at)
    as_of = _time(pull.updated_at) or merged or closed or opened
    author = pull.user.name if pull.user else None
    context = Context(SOURCE, repo=repo, branch=to_branch(pull.head.ref if pull.head else pull.gh_branch), user=author)
    state = "merged" if merged else _unmerged_state(pull, record)
    return PullSighting(context, as_of, number, Witness.GITHUB.value, forge, state, opened, merged, closed, author)


def renaming(former_name: str, pull: PullSighting) -> Seen:
    """Notes that the pull request's repository answers to another name too. The model `renamed_repos` reads it."""
    labels = (("github.former_name", f"{pull.forge}/{former_name}"),)
    return Seen(Context(SOURCE, repo=pull.context.repo, labels=labels), pull.at_us)


def reviews(record: dict[str, Any], forge: str, repo: str, number: int) -> list[Fact]:
    """The review, if a person has submitted it."""
    review = msgspec.convert(_as_rest(record), _Review, strict=False)
    user, at_us = review.user or _User(), _time(review.submitted_at)
    is_app = user.is_bot or user.type == "Bot" or user.name in _REVIEW_APPS or (user.name or "").endswith("[bot]")
    if is_app or at_us is None or review.state.upper() == "PENDING":
        return []
    return [Review(Context(SOURCE, repo=repo), at_us, number, forge, user.name)]


def _facts(record: Any) -> list[Fact]:
    if not isinstance(record, dict):
        raise BadRecordError("not a JSON object")
    if _is_by_number(record):
        return [fact for items in record.values() for item in items for fact in _facts(item)]
    if _is_error(record):
        raise BadRecordError("an error that GitHub sent in place of pull requests; save the output again")
    if "action" in record or "sender" in record:  # a webhook, which may be about something else
        pull, review = record.get("pull_request"), record.get("review")
        return _pull_facts(pull, [review] if review else []) if isinstance(pull, dict) else []
    if "pull_request_url" in record:
        return reviews(record, *_place(record))
    return _pull_facts(record, record.get("reviews") or [])


def _pull_facts(pull: dict[str, Any], its_reviews: Any) -> list[Fact]:
    listed = msgspec.convert(its_reviews, list[dict[str, Any]])
    return [sighting(pull), *(fact for review in listed for fact in reviews(review, *_place(pull)))]


def _unmerged_state(pull: _Pull, record: dict[str, Any]) -> str | None:
    """The state of a pull request without a merge time. A key that was not saved is unknown, not null."""
    known_unmerged = "merged_at" in record or "mergedAt" in record
    if pull.state == "closed":  # REST's word, which includes merged
        return "merged" if record.get("merged") is True else "closed" if known_unmerged else None
    if pull.state:
        return pull.state.lower()
    if _time(pull.closed_at):
        return "closed" if known_unmerged else None
    return "open" if "closed_at" in record or "closedAt" in record else None


def _locate(record: dict[str, Any]) -> tuple[str, str, int] | None:
    """The host, repository and number in the record's own address."""
    is_review = "pull_request_url" in record
    if not is_review and not any(key in record for key in ("number", *_PULL_KEYS)):
        return None
    for key in ("html_url", "pull_request_url" if is_review else "url"):
        if found := _PULL_URL.fullmatch(str(record.get(key)).strip().lower()):
            return found[1], found[2], int(found[3])
    return None


def _place(record: dict[str, Any]) -> tuple[str, str, int]:
    if place := _locate(record):
        return place
    raise BadRecordError("no pull request address names the repository; add `url` to the fields of `gh ... --json`")


def _lacks_url(record: dict[str, Any]) -> bool:
    return "number" in record and "url" not in record and any(key in record for key in _PULL_KEYS)


def _is_error(record: dict[str, Any]) -> bool:
    return "message" in record and "documentation_url" in record


def _is_by_number(record: dict[str, Any]) -> bool:
    """Whether this is an object of lists keyed by pull request number, as scripts collect reviews."""
    return bool(record) and all(key.isdigit() and isinstance(items, list) for key, items in record.items())


def _as_rest(record: dict[str, Any]) -> dict[str, Any]:
    return {_GH_NAMES.get(key, key): value for key, value in record.items()}


def _time(moment: Moment | None) -> int | None:
    return to_micros(moment) if moment and moment != _UNSET_TIME else None
