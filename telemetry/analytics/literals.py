"""Writes values into SQL so that they stay values."""

import fnmatch
import re
from collections.abc import Iterable

# Tickets, repositories, hosts and addresses mean the same in any letter case.
_CASELESS = ("project", "ticket", "repo", "host", "user")


def text(value: str) -> str:
    return "'" + value.replace("'", "''").replace("\0", "") + "'"


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def dimension_value(dimension: str) -> str:
    """A dimension's column, or for `label:KEY` that label."""
    return f"labels[{text(dimension.removeprefix('label:'))}]" if dimension.startswith("label:") else name(dimension)


def matches(dimension: str, globs: Iterable[str]) -> str:
    """A condition that holds where the dimension has any of the values or fits any of the globs."""
    column, globs = dimension_value(dimension), list(globs)
    if dimension in _CASELESS:
        column, globs = f"lower({column})", [glob.lower() for glob in globs]
    elif dimension == "day":
        column = f"cast({column} as varchar)"
    # A value with brackets may be meant as it stands, as in `claude-opus-5[1m]`.
    values = [glob for glob in globs if "[" in glob or not re.search(r"[*?]", glob)]
    patterns = [glob for glob in globs if re.search(r"[*?[]", glob)]
    tests = [f"{column} in ({', '.join(map(text, values))})"] if values else []
    return f"({' or '.join([*tests, _fits(column, patterns)] if patterns else tests) or 'false'})"


def _fits(column: str, globs: list[str]) -> str:
    if len(globs) == 1 and re.fullmatch(r"[^?[%_\\]*", globs[0]):
        return f"{column} like {text(globs[0].replace('*', '%'))}"
    # The pieces between stars are translated one by one, since Python's own joints use syntax that DuckDB lacks.
    patterns = (".*".join(fnmatch.translate(piece)[:-2] for piece in glob.split("*")) for glob in globs)
    return f"regexp_matches({column}, {text(f'^(?:{"|".join(patterns)})$')})"
