"""Carries DuckDB's SQL to Spark. sqlglot does most of it; the rules here are where the two differ in meaning."""

from collections.abc import Mapping
from typing import Any, ClassVar

import sqlglot
from sqlglot import exp
from sqlglot.generators.spark import SparkGenerator
from sqlglot.optimizer.qualify import qualify

type Schema = Mapping[str, Mapping[str, str]]  # each table's columns, with DuckDB's types

# Spark's spelling of DuckDB's functions. `:a` and `:b` are the arguments.
_FUNCTIONS = {
    "epoch_us": "unix_micros(cast(:a as timestamp))",
    "hash": "xxhash64(:a)",
    "list_position": "nullif(array_position(:a, :b), 0)",
    "make_timestamp": "timestamp_micros(:a)",
}
_ISO_WEEK = "extract(yearofweek from :a) || '-W' || lpad(cast(weekofyear(:a) as string), 2, '0')"
# A map as DuckDB writes it. Sessions without an id are named by a hash of this text.
_QUOTED = r"""if({0} rlike '(?i)^$|^null$|^\\s|\\s$|["\'(),:=\\[\\]{{}}]',
    '\'' || regexp_replace({0}, '([\'\\\\])', '\\\\$1') || '\'', {0})"""
_ENTRY = f"{_QUOTED.format('e.key')} || '=' || {_QUOTED.format('e.value')}"
_MAP_TEXT = f"'{{' || array_join(transform(map_entries(:a), e -> {_ENTRY}), ', ') || '}}'"


class _Writer(SparkGenerator):
    """Leaves each model's steps inside it, since two models can use one name."""

    EXPRESSIONS_WITHOUT_NESTED_CTES: ClassVar[set[type[exp.Expr]]] = set()


def to_spark(sql: str, schema: Schema, values: Mapping[str, Any] | None = None) -> str:
    """`values` are written in the place of the query's `$names`."""
    tree = sqlglot.parse_one(sql, read="duckdb")
    given = {name.lower(): value for name, value in (values or {}).items()}
    for placeholder in list(tree.find_all(exp.Placeholder)):
        placeholder.replace(exp.convert(given[placeholder.name.lower()]))
    for table in tree.find_all(exp.Table):
        table.set("catalog", None)
        table.set("db", None)
    for step in tree.find_all(exp.CTE):
        step.set("materialized", None)
    for group in list(tree.find_all(exp.Group)):
        if group.expressions == [exp.Tuple(expressions=[])]:  # a total
            group.pop()
    _spell_out_windows(tree)
    # This names the table of every column, and writes out stars and the aliases that a select uses again.
    tree = qualify(tree, dialect="duckdb", schema=dict(schema), validate_qualify_columns=False)
    for node in reversed(list(tree.dfs())):
        if (changed := _rewritten(node)) is not node:
            tree = changed if node is tree else tree
            node.replace(changed)
    return _Writer(dialect="spark", unsupported_level=sqlglot.ErrorLevel.IGNORE).generate(tree)


def _spell_out_windows(tree: exp.Expr) -> None:
    """Spark cannot add an order to a named window."""
    for select in list(tree.find_all(exp.Select)):
        named = {window.name: window for window in select.args.pop("windows", None) or ()}
        for window in list(select.find_all(exp.Window)) if named else ():
            if window.parent_select is select and (base := named.get(window.alias)):
                window.set("alias", None)
                for part, value in base.copy().args.items():
                    if part in ("partition_by", "order", "spec") and value:
                        window.set(part, value)


def _rewritten(node: exp.Expr) -> exp.Expr:
    match node:
        case exp.Anonymous() if node.name.lower() in _FUNCTIONS and len(node.expressions) <= 2:
            return _spark(_FUNCTIONS[node.name.lower()], *node.expressions)
        case exp.UnixToTime() if node.args.get("scale") == exp.UnixToTime.MICROS:
            return _spark(_FUNCTIONS["make_timestamp"], node.this)
        case exp.TimeToStr() if node.args["format"].name == "%G-W%V":
            return _spark(_ISO_WEEK, node.this)
        case exp.IntDiv():  # sqlglot would go through a double
            return exp.Anonymous(this="div", expressions=[node.this, node.expression])
        case exp.ArgMax() | exp.ArgMin():  # DuckDB passes over rows whose value is null
            node.set("expression", _spark("if(:a is null, null, :b)", node.this, node.expression))
        case exp.Cast(this=exp.Column(name="labels")) if node.is_type(*exp.DataType.TEXT_TYPES):
            return _spark(_MAP_TEXT, node.this)
        case exp.DataType(this=exp.DataType.Type.INT128):
            return exp.DataType.build("decimal(38, 0)")
        case exp.Select() if node.args.get("qualify") and not any(map(node.args.get, ("distinct", "order", "limit"))):
            return _filtered_outside(node)
    return node


def _filtered_outside(select: exp.Select) -> exp.Select:
    """QUALIFY as one more column. sqlglot's own way loses columns that are grouped away or have an alias's name."""
    inner, names = select.copy(), [exp.column(name, quoted=True) for name in select.named_selects]
    inner.select(exp.alias_(inner.args.pop("qualify").this, "_kept"), copy=False)
    outer = exp.select(*names).where("_kept")
    outer.set("with_", inner.args.pop("with_", None))
    return outer.from_(inner.subquery("_qualified", copy=False), copy=False)


def _spark(template: str, *arguments: exp.Expr) -> exp.Expr:
    named = dict(zip("ab", arguments, strict=False))
    tree = exp.paren(sqlglot.parse_one(template, read="spark"))
    for placeholder in list(tree.find_all(exp.Placeholder)):
        placeholder.replace(named[placeholder.name].copy())
    return tree
