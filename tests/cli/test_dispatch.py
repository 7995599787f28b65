"""What every command shares: options, exit statuses and messages."""

import subprocess
import sys
import types
from pathlib import Path
from typing import Annotated, Literal

import pytest
import typer
from typer.core import TyperGroup

from telemetry import cli
from telemetry.cli import options
from telemetry.cli.dispatch import build_root
from telemetry.errors import TelemetryError

ROOT = Path(__file__).parents[2]


@pytest.fixture
def probe(monkeypatch, tmp_path):
    """Adds `telemetry probe look`, which notes what it was given and raises `probe.failure`."""
    module = types.SimpleNamespace(app=typer.Typer(), failure=None, seen=None)

    @module.app.command()
    def look(
        ctx: typer.Context,
        paths: Annotated[list[Path] | None, typer.Argument()] = None,
        count: Annotated[int, typer.Option(min=1, max=9)] = 1,
        share: float | None = None,
        mood: Literal["calm", "busy"] = "calm",
        as_json: options.Json = False,
    ):
        module.seen = (options.workspace(ctx).db.name, paths, count, share, mood, as_json)
        if module.failure:
            raise module.failure

    monkeypatch.setitem(sys.modules, "probe", module)
    monkeypatch.setitem(cli.COMMANDS, "probe", "probe:app")
    (tmp_path / "empty.toml").touch()
    monkeypatch.setenv("TELEMETRY_CONFIG", str(tmp_path / "empty.toml"))
    return module


def every_command():
    root = build_root(cli.COMMANDS)
    ctx = typer.Context(root)
    for name in cli.COMMANDS:
        command = root.get_command(ctx, name)
        children = command.commands if isinstance(command, TyperGroup) else {"": command}
        yield from ((f"{name} {child}".strip(), leaf) for child, leaf in children.items())


@pytest.mark.parametrize(
    "line",
    [
        "--db a.db --json probe look",
        "probe --db a.db look --json",
        "probe look --json --db=a.db",
        "--db other.db --json probe look --db a.db",
    ],
)
def test_shared_options_work_anywhere_and_the_last_wins(probe, line):
    assert cli.run(line.split()) == 0
    assert probe.seen == ("a.db", None, 1, None, "calm", True)


def test_options_arrive_in_their_declared_types(probe):
    assert cli.run(["probe", "look", "x", "-", "--count", "3", "--share", "0.5", "--mood", "busy", "--db", "a.db"]) == 0
    assert probe.seen == ("a.db", [Path("x"), Path("-")], 3, 0.5, "busy", False)


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["prob"], "Did you mean 'probe'?"),
        (["probe", "look", "--count", "many"], "'--count': 'many' is not a whole number"),
        (["probe", "look", "--count", "0"], "less than 1"),
        (["probe", "look", "--count", "10"], "more than 9"),
        (["probe", "look", "--mood", "sad"], "not one of calm, busy. See `telemetry probe look --help`"),
        (["--limit", "3", "probe", "look"], "No such option: --limit"),
        (["--limit", "9" * 30], "more than"),
        (["--db", "", "probe", "look"], "the path is empty"),
        (["probe", "look", "--config", "gone.toml"], "gone.toml"),
        (["sql"], "exactly one of"),
        (["report", "spend", "--where", "team"], "KEY=VALUE"),
    ],
)
def test_a_wrong_command_line_gets_one_message(probe, capsys, args, said):
    assert cli.run(args) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert said in err


@pytest.mark.parametrize(
    ("failure", "status", "said"),
    [
        (typer.Exit(1), 1, ""),
        (KeyboardInterrupt(), 2, "Error: Interrupted. "),
        (TelemetryError("No \x1b[2J team."), 2, "Error: No \\x1b[2J team.\n"),
        (PermissionError(13, "Permission denied", "a.db"), 2, "Error: Permission denied: a.db. Check"),
        (KeyError("x"), 2, "Error: Unexpected KeyError: 'x'. Set TELEMETRY_DEBUG=1"),
    ],
)
def test_no_failure_shows_a_traceback(probe, capsys, failure, status, said):
    probe.failure = failure
    assert cli.run(["probe", "look"]) == status
    err = capsys.readouterr().err
    assert err.startswith(said)
    assert err.count("\n") == bool(said)


def test_the_version_is_the_packages(capsys):
    assert cli.run(["--version"]) == 0
    version = capsys.readouterr().out.split()[1]
    assert f'version = "{version}"' in (ROOT / "pyproject.toml").read_text()


def test_every_command_has_help_and_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    for name, command in every_command():
        assert command.help, name
        assert f"`telemetry {name}" in manual
        assert [param.name for param in command.params if not param.help] == [], name


def test_no_option_asks_for_a_check_that_the_quick_converter_skips():
    for name, command in every_command():
        for param in command.params:
            info = param.type_descriptor.parameter_info
            assert not (info.exists or info.pattern or info.min_length or info.max_length), (name, param.name)
            assert (info.gt, info.lt) == (None, None), (name, param.name)


def test_a_reader_that_leaves_early_changes_neither_status_nor_standard_error():
    with subprocess.Popen(
        [sys.executable, "-m", "telemetry", "--help"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
