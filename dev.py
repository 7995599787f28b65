"""Runs the project's chores with nothing but Python: each first sets up .venv, if that is missing or out of date.

python dev.py demo [ARGS]   show an invented fleet's reports
python dev.py test [ARGS]   run the tests; ARGS go to pytest
python dev.py spark [ARGS]  run the tests of Spark, which need Java 17 and take minutes
python dev.py lint          check style, formatting, types and layers
python dev.py wheel         install from a wheel and from git, away from the checkout, and run the demo there
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"


def demo(*args: str) -> None:
    set_up(".")
    run(tool(VENV, "telemetry"), "demo", *args)


def test(*args: str) -> None:
    set_up(".[dev]")
    run(tool(VENV, "pytest"), *(args or ("-q", "--numprocesses=auto", "--maxprocesses=8", "--dist=loadfile")))


def spark(*args: str) -> None:
    set_up(".[dev]")
    pip(VENV, "install", "--editable", ".[spark]")
    os.environ["REQUIRE_SPARK"] = "1"
    run(tool(VENV, "pytest"), "-q", "tests/lake/test_spark.py", *args)


def lint() -> None:
    set_up(".[dev]")
    run(tool(VENV, "ruff"), "check")
    run(tool(VENV, "ruff"), "format", "--check")
    run(tool(VENV, "mypy"))
    run(tool(VENV, "lint-imports"))


def wheel() -> None:
    set_up(".[dev]")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # The wheel is built from the sdist, which checks that too.
        run(tool(VENV, "python"), "-m", "build", "--quiet", "--outdir", folder)
        venv.create(folder / "venv", with_pip=True)
        sources = [str(path) for path in folder.glob("*.whl")]
        if (ROOT / ".git").exists():
            sources.append(f"git+{ROOT.as_uri()}")
        for source in sources:
            pip(folder / "venv", "install", source)
            check_demo(folder)
            pip(folder / "venv", "uninstall", "--yes", "agent-telemetry")
            print(f"The demo runs when installed from {source}")


def check_demo(folder: Path) -> None:
    """Runs the installed demo with a home of its own. It uses the migrations, the queries and the prices."""
    home = tempfile.mkdtemp(dir=folder)
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("TELEMETRY_", "XDG_"))}
    command = [str(tool(folder / "venv", "telemetry")), "demo", "--json"]
    output = subprocess.check_output(command, cwd=home, env={**environment, "HOME": home})
    if not json.loads(output)["reports"]["spend"]["total"]["cost_usd"]:
        sys.exit("The installed demo shows no spend.")


def set_up(requirement: str) -> None:
    stamp = VENV / ("installed-dev.txt" if "dev" in requirement else "installed.txt")
    wanted = str(ROOT).encode() + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {VENV}. This takes a minute, once.", file=sys.stderr)
    if not tool(VENV, "pip").exists():
        venv.create(VENV, with_pip=True)
    pip(VENV, "install", "--editable", requirement)
    stamp.write_bytes(wanted)


def pip(environment: Path, *args: "str | Path") -> None:
    run(tool(environment, "python"), "-m", "pip", "--quiet", "--disable-pip-version-check", *args)


def tool(environment: Path, name: str) -> Path:
    return environment / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def run(*command: "str | Path") -> None:
    subprocess.run(command, cwd=ROOT, check=True)


def main() -> None:
    chores = {chore.__name__: chore for chore in (demo, test, spark, lint, wheel)}
    if len(sys.argv) < 2 or sys.argv[1] not in chores:
        sys.exit(__doc__)
    if sys.version_info < (3, 15):
        sys.exit("telemetry needs Python 3.15 or later. Run this again with a newer one.")
    try:
        chores[sys.argv[1]](*sys.argv[2:])
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)


if __name__ == "__main__":
    main()
