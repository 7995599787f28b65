"""Dimensions and filters, as every interface takes them."""

from collections.abc import Iterable, Mapping, Sequence

type OneOrMore = str | Sequence[str]


def words(texts: OneOrMore) -> list[str]:
    """The names in one or more lists such as `team, week`."""
    return [word.strip() for text in _listed(texts) for word in text.split(",") if word.strip()]


def filters(where: Mapping[str, OneOrMore] | None) -> list[tuple[str, str]]:
    """A pair for each value of each dimension."""
    return [(dimension, value) for dimension, values in (where or {}).items() for value in _listed(values)]


def _listed(texts: OneOrMore) -> Iterable[str]:
    return [texts] if isinstance(texts, str) else texts
