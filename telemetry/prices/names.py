"""Model names, as agents, clouds and gateways spell them."""

import re
from typing import NamedTuple

_BEDROCK = re.compile(r"(?:([a-z-]+)\.)?(?:anthropic|openai)\.(.+?)(?:-v\d+(?::\w+)*)?")
_OPENAI = re.compile(r"gpt-|chatgpt-|codex-|o\d")
_RELEASE = re.compile(r"(-v\d+)?(-\d{8}|-\d{4}-\d\d-\d\d|-latest)?$")


class ModelName(NamedTuple):
    plain: str  # as the model's maker spells it
    cloud: str | None = None
    regional: bool = False  # a Bedrock endpoint that is tied to one region


def parse_name(model: str) -> ModelName:
    route, _, name = model.strip().lower().removesuffix("[1m]").rpartition("/")
    if bedrock := _BEDROCK.fullmatch(name):
        return ModelName(bedrock[2], "AWS", bedrock[1] not in (None, "global"))
    if route.startswith(("arn:aws", "bedrock")):
        return ModelName(name, "AWS")
    if "@" in name or route.startswith("vertex"):
        return ModelName(name.removesuffix("@default").replace("@", "-"), "Google Cloud")
    return ModelName(name, "Microsoft" if route.startswith("azure") else None)


def provider_of(model: str | None) -> str:
    """Who bills for the model: the cloud if its id shows one, else its maker."""
    name = parse_name(model or "")
    return name.cloud or maker_of(name.plain) or "Unknown"


def maker_of(plain: str) -> str | None:
    if plain.startswith("claude-"):
        return "Anthropic"
    return "OpenAI" if _OPENAI.match(plain) else None


def undated(plain: str) -> str:
    return _RELEASE.sub("", plain, count=1)


def family_and_version(plain: str) -> tuple[frozenset[str], tuple[int, ...]]:
    """What all spellings of one model share: `claude-4-sonnet`, `claude-sonnet-4-0` and `claude-sonnet-4-20250514`."""
    name = undated(plain)
    version = [int(number) for number in re.findall(r"\d{1,9}", name)]
    if version[-1:] == [0]:
        version.pop()
    return frozenset(re.findall(r"[^\d.-]+", name)), tuple(version)
