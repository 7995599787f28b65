"""The fields of a Codex rollout's payloads that are read. Text is not named here, so it is never decoded."""

from msgspec import Struct

from telemetry.sources.values import Count, Milliseconds


class Usage(Struct, gc=False):
    """Input includes cache reads and writes, and output includes reasoning."""

    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cached_input_tokens: Count | None = None
    cache_write_input_tokens: Count | None = None

    def counts(self) -> tuple[int, int, int, int]:
        return (
            self.input_tokens or 0,
            self.output_tokens or 0,
            self.cached_input_tokens or 0,
            self.cache_write_input_tokens or 0,
        )

    def split(self) -> tuple[int, int, int, int]:
        """Input, output, cache reads and cache writes, without overlap."""
        prompt, output, read, written = self.counts()
        return max(prompt - read - written, 0), output, read, written

    def key(self) -> str:
        prompt, output, read, _ = self.counts()
        return f"{prompt}:{read}:{output}"

    def is_empty(self) -> bool:
        return not (self.input_tokens or self.output_tokens)

    def since(self, earlier: Usage | None) -> Usage:
        """The rise of a running total. One that fell has started again from nothing."""
        rise = [now - then for now, then in zip(self.counts(), (earlier or Usage()).counts(), strict=True)]
        return self if min(rise) < 0 else Usage(*rise)


class Totals(Struct, gc=False):
    total_token_usage: Usage | None = None
    last_token_usage: Usage | None = None


class Git(Struct, gc=False):
    branch: str | None = None
    repository_url: str | None = None


class Settings(Struct, gc=False):
    service_tier: str | None = None


class Payload(Struct, gc=False):
    """All kinds of payload in one struct, so that a line is decoded in one pass."""

    type: str | None = None
    id: str | None = None
    forked_from_id: str | None = None
    cwd: str | None = None
    git: Git | None = None
    turn_id: str | None = None
    model: str | None = None
    thread_settings: Settings | None = None
    duration_ms: Milliseconds | None = None
    info: Totals | None = None
    response_id: str | None = None
    usage: Usage | None = None
    call_id: str | None = None
    name: str | None = None
    exit_code: int | None = None
    success: bool | None = None
