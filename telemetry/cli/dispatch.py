"""Builds only the command that was asked for. Whatever leans on typer's internals is in this module."""

import sys
from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any, Literal, get_args, get_origin

import msgspec
import typer
from typer._click import Command, Context
from typer._coercion import RuntimeParam
from typer.core import TyperGroup, _TyperParameter

from telemetry.cli import options
from telemetry.errors import suggest


def run_command(commands: Mapping[str, str], args: list[str]) -> int:
    root = build_root(commands)
    try:
        with root.make_context("telemetry", args) as ctx:
            root.invoke(ctx)
    except typer.Exit as done:
        return done.exit_code
    return 0


def build_root(commands: Mapping[str, str]) -> Root:
    app = _new_app()
    app.callback(cls=Root, invoke_without_command=True, subcommand_metavar="[COMMAND]")(
        resolve_name("telemetry.cli.summary:summary")
    )
    root = typer.main.get_group(app)
    assert isinstance(root, Root)
    root.targets = commands
    _equip(root)
    return root


class Root(TyperGroup):
    """The summary, and the way to every other command."""

    targets: Mapping[str, str]

    def list_commands(self, ctx: Context) -> list[str]:
        return list(self.targets)

    def get_command(self, ctx: Context, cmd_name: str) -> Command:
        if cmd_name not in self.targets:
            ctx.fail(f"No such command {cmd_name!r}. {suggest(cmd_name, self.targets)}".strip())
        if cmd_name not in self.commands:
            self.commands[cmd_name] = _equip(_build(cmd_name, resolve_name(self.targets[cmd_name])))
        return self.commands[cmd_name]

    def parse_args(self, ctx: Context, args: list[str]) -> list[str]:
        """Hands the options before a subcommand on to it, so that none is silently ignored."""
        rest = super().parse_args(ctx, list(args))
        if ctx._protected_args:
            command = self.get_command(ctx, ctx._protected_args[0])
            depth = 1 if isinstance(command, TyperGroup) and rest and rest[0] in command.commands else 0
            ctx.args = [*rest[:depth], *args[: -len(rest) - 1], *rest[depth:]]
        return ctx.args


class _Converter(RuntimeParam):
    """Converts an option's text with msgspec. typer would import pydantic, which takes longer than a report."""

    def _coerce_value(self, value: Any, param: _TyperParameter, ctx: Context) -> Any:
        kind: Any = self.annotation
        try:
            converted = msgspec.convert(value, kind, strict=False, dec_hook=lambda custom, text: custom(text))
        except msgspec.ValidationError:
            choices = f"one of {', '.join(get_args(kind))}" if get_origin(kind) is Literal else "valid here"
            wanted = {int: "a whole number", float: "a number"}.get(kind, choices)
            raise typer.BadParameter(f"{value!r} is not {wanted}.") from None
        if param.min is not None and not converted >= param.min:
            raise typer.BadParameter(f"{value} is less than {param.min}.")
        most = sys.maxsize if param.max is None and isinstance(converted, int) else param.max
        if most is not None and not converted <= most:
            raise typer.BadParameter(f"{value} is more than {most}.")
        return converted


def _new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None)


def _build(name: str, target: typer.Typer | Callable[..., Any]) -> Command:
    app = _new_app()
    if isinstance(target, typer.Typer):
        app.add_typer(target, name=name)
    else:
        app.command(name)(target)
    return typer.main.get_group(app).commands[name]


def _equip(command: Command) -> Command:
    """Gives a command, and those under it, the options that all have and the quick converter."""
    command.params += _build("everywhere", options.everywhere).params
    for param in command.params:
        assert isinstance(param, _TyperParameter)
        param._runtime_param = _Converter(param.type_descriptor.parameter_info, param.type_descriptor.annotation)
    for child in command.commands.values() if isinstance(command, TyperGroup) else ():
        _equip(child)
    return command
