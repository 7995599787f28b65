"""The options that commands share, and what turns their text into values."""

from typing import Annotated

import typer

from telemetry.config import Workspace, locate
from telemetry.errors import TelemetryError
from telemetry.outputs.printing import Format, write

Output = Annotated[Format, typer.Option("--format", help="How to print the answer.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Since = Annotated[
    str | None,
    typer.Option("--since", metavar="TIME", help="Start at an instant, a date, 2026-W27, 2026-07, 7d or last (week)."),
]
Until = Annotated[
    str | None, typer.Option("--until", metavar="TIME", help="End before an instant, or with a date, week or month.")
]
Zone = Annotated[
    str | None,
    typer.Option("--tz", metavar="ZONE", help="Cut days in this zone, or `local`. Default: the config's, else UTC."),
]
Now = Annotated[str | None, typer.Option("--now", metavar="TIME", help="Fix the clock for relative times and ages.")]
Lake = Annotated[
    str | None, typer.Option("--lake", metavar="DIR", help="Answer from this lake, and not from the store.")
]
Spark = Annotated[
    str | None,
    typer.Option("--spark", metavar="MASTER", help="With --lake, run on Spark: local[2], spark://HOST or sc://HOST."),
]


def _remember(ctx: typer.Context, param: typer.CallbackParam, path: str | None) -> None:
    if path == "":  # an unset shell variable must not send the command to the default store
        raise typer.BadParameter("the path is empty.")
    if path is not None:
        ctx.meta[f"telemetry.{param.name}"] = path


def _print_help(ctx: typer.Context, asked: bool) -> None:
    if asked:
        write(ctx.get_help() + "\n")
        raise typer.Exit


def everywhere(
    db: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            callback=_remember,
            expose_value=False,
            help="The store. Default: TELEMETRY_DB, else one in the user's data folder.",
        ),
    ] = None,
    config: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            callback=_remember,
            expose_value=False,
            help="The config. Default: TELEMETRY_CONFIG, else telemetry.toml here or in the user's config folder.",
        ),
    ] = None,
    # typer's own --help is made out of `dispatch`'s reach, and would bring in pydantic.
    help: Annotated[
        bool,
        typer.Option("--help", "-h", callback=_print_help, is_eager=True, expose_value=False, help="Show this help."),
    ] = False,
) -> None:
    """Declares the options that every command is given. `workspace` reads them."""


def workspace(ctx: typer.Context) -> Workspace:
    """The store and config that the command line names, before or after the subcommand."""
    return locate(ctx.meta.get("telemetry.db"), ctx.meta.get("telemetry.config"))


def chosen(output: Format, as_json: bool) -> Format:
    """The format that `--format` and `--json` ask for together."""
    return "json" if as_json else output


def pairs(option: str, texts: list[str] | None) -> list[tuple[str, str]]:
    """The keys and values of a repeated `KEY=VALUE` option."""
    found = []
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not (key.strip() and equals):
            raise TelemetryError(f"{option} {text!r} needs a key and a value. Write it as {option} KEY=VALUE.")
        found.append((key.strip(), value))
    return found
