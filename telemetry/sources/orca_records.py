"""The fields of Orca's and Managed Agents' replies that may be stored. No other is ever decoded."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from telemetry.facts import NANO_PER_CENT, Context
from telemetry.sources import claude_usage
from telemetry.sources.scrub import safe_labels
from telemetry.sources.values import MAX_USD, Count, Moment, to_branch, to_repo, to_ticket

Seconds = Annotated[float, Meta(ge=0, le=10**10)]
# Input, output, cache reads, cache writes, the writes that live an hour, and nano-dollars.
Amounts = tuple[int, int, int, int, int, int]
NOTHING: Amounts = (0, 0, 0, 0, 0, 0)


class Money(Struct):
    amount: Annotated[int, Meta(ge=0, le=MAX_USD * 100)]  # cents
    currency: str = "USD"


class Usage(Struct, omit_defaults=True):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_creation: claude_usage.CacheLifetimes | None = None
    list_cost: Money | None = None
    active_seconds: Seconds | None = None
    speed: str | None = None

    @property
    def amounts(self) -> Amounts:
        writes = claude_usage.Usage(
            cache_creation_input_tokens=self.cache_creation_input_tokens, cache_creation=self.cache_creation
        )
        cents = self.list_cost.amount if self.list_cost and self.list_cost.currency.upper() == "USD" else 0
        counts = (self.input_tokens or 0, self.output_tokens or 0, self.cache_read_input_tokens or 0)
        return (*counts, *claude_usage.cache_writes(writes), cents * NANO_PER_CENT)


class Model(Struct):
    id: str | None = None
    speed: str | None = None
    inference_geo: str | None = None


class Agent(Struct):
    id: str | None = None
    name: str | None = None
    model: Model | str | None = None
    multiagent: Any = None


class Checkout(Struct):
    name: str | None = None


class Resource(Struct):
    type: str | None = None
    url: str | None = None
    checkout: Checkout | None = None


class Stats(Struct):
    active_seconds: Seconds | None = None


class Session(Struct):
    id: Annotated[str, Meta(pattern=r"^\w[\w.:@-]{0,199}\Z")]  # it becomes part of a URL
    created_at: Moment
    updated_at: Moment | None = None
    status: str | None = None
    agent: Agent | None = None
    metadata: dict[str, Any] | None = None
    resources: list[Resource] | None = None
    stats: Stats | None = None
    usage: Usage | None = None

    @property
    def model(self) -> Model:
        model = self.agent.model if self.agent else None
        return model if isinstance(model, Model) else Model(model)

    @property
    def is_running(self) -> bool:
        return self.status in ("running", "rescheduling")

    @property
    def active_seconds(self) -> float | None:
        """Time with any thread running. `stats` adds up parallel threads, so it is the second choice."""
        if self.usage and self.usage.active_seconds is not None:
            return self.usage.active_seconds
        return self.stats.active_seconds if self.stats else None

    def context(self, source: str) -> Context:
        metadata = (self.metadata or {}).items()
        labels = {key: str(value) for key, value in metadata if isinstance(value, str | int | float) and value != ""}
        repo = next((entry for entry in self.resources or () if entry.type == "github_repository"), Resource())
        return Context(
            source,
            agent=self.agent.name or self.agent.id if self.agent else None,
            session=self.id,
            orchestrator=labels.get("orchestrator.id"),
            ticket=to_ticket(labels.get("worker.ticket") or labels.get("linear.key")),
            project_key=labels.get("project.key"),
            repo=to_repo(repo.url),
            branch=to_branch(repo.checkout.name if repo.checkout else None),
            user=labels.get("user.id") or labels.get("user.email"),
            labels=safe_labels(labels.items()),
        )


class Envelope(Struct):
    """What every event has."""

    type: str
    id: str | None = None
    processed_at: Moment | None = None


class Typed(Struct):
    type: str | None = None


class Failure(Struct, omit_defaults=True):
    type: str | None = None
    retry_status: Typed | None = None


class Details(Struct, omit_defaults=True):
    """What the events of known types add."""

    model_usage: Usage | None = None
    usage: Usage | None = None
    error: Failure | None = None
    stop_reason: Typed | None = None
    name: str | None = None
    mcp_server_name: str | None = None
    tool_use_id: str | None = None
    mcp_tool_use_id: str | None = None
    custom_tool_use_id: str | None = None
    is_error: bool | None = None
