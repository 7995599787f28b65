"""Runs the examples in the docs. A page's blocks run in order, in a folder that holds the demo's store and config."""

import os
import re
import runpy
import shutil
import subprocess
import sysconfig
import textwrap
from datetime import UTC, datetime
from pathlib import Path

import pytest

from telemetry.config import locate
from telemetry.demo import build

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, textwrap.dedent(code)) for _, language, code in blocks if language in ("sh", "python", "toml")]


def name(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return build(tmp_path_factory.mktemp("demo"), datetime.now(UTC))


@pytest.fixture
def scratch(demo, tmp_path, monkeypatch):
    shutil.copytree(demo.db.parent, tmp_path, dirs_exist_ok=True)
    (tmp_path / demo.config_path.name).rename(tmp_path / "telemetry.toml")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("TELEMETRY_DB", str(tmp_path / demo.db.name))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_a_pages_examples_run(page, scratch):
    for language, code in examples(page):
        if language == "sh":
            shell = ["bash", "-e", "-o", "pipefail", "-c", code]
            done = subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
            assert done.returncode == 0, f"{code}\n{done.stderr}"
        elif language == "python":
            exec(compile(code, name(page), "exec"), {"__name__": "example"})
        elif not code.startswith("[otel"):  # that one is Codex's config
            Path("example.toml").write_text(code, encoding="utf-8")
            locate(config="example.toml")


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_views_page_is_current_and_explains_every_column():
    page = runpy.run_path(str(ROOT / "docs/make_views.py"))["page"]()
    assert page == (ROOT / "docs/views.md").read_text(encoding="utf-8"), "Run python docs/make_views.py"
    assert [line for line in page.splitlines() if line.endswith("|  |")] == []


def test_each_guarantee_names_a_test_that_exists():
    named = re.findall(r"`([\w/]*test_\w+\.py)(?:::(\w+))?`", prose(ROOT / "docs/guarantees.md"))
    assert named
    for file, test in named:
        assert re.search(rf"^(def )?{test or r'test_[a-z_]+'}\b", (ROOT / "tests" / file).read_text("utf-8"), re.M), (
            test
        )
