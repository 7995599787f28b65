import codecs
from datetime import date
from pathlib import Path

import pytest

from telemetry.config import Config, locate
from telemetry.errors import TelemetryError

FULL = """\
timezone = "Europe/Berlin"
ticket_prefixes = ["PAY"]
paths = ["logs", "~/runs"]
reports = "sql"

[[teams]]
name = "Zahlungen für alle"
match = { project = "PAY", "label:squad" = ["a", "b*"] }
from = 2026-01-01
until = "2026-06-30"

[[prices]]
model = "acme-*"
input = 1
output = 2.5

[[budgets]]
period = "week"
usd = 500

[checks]
max_data_age = "1h 30m"
max_phase_p90 = { implementing = "45m" }
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(content, name="my.toml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return locate(config=name).config


def test_every_section_is_read(tmp_path, scratch_home):
    config = load(FULL, "etc/my.toml")
    (team,) = config.teams
    assert team.match == {"project": ["PAY"], "label:squad": ["a", "b*"]}
    assert (team.from_, team.until) == (date(2026, 1, 1), date(2026, 6, 30))
    assert (config.prices[0].output, config.prices[0].scale_reported) == (2.5, True)
    assert (config.budgets[0].team, config.budgets[0].usd) == (None, 500)
    assert (config.checks.max_data_age, config.checks.max_phase_p90) == (5400, {"implementing": 2700})
    assert config.paths == [tmp_path / "etc/logs", scratch_home / "runs"]
    assert config.reports == tmp_path / "etc/sql"


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + FULL.encode(),
        FULL.replace("\n", "\r\n").encode(),
        FULL.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + FULL.encode("utf-16-be"),
        FULL.encode("utf-16-le"),
    ],
    ids=["bom", "crlf", "powershell", "big-endian", "unmarked"],
)
def test_how_the_file_was_saved_changes_nothing(saved):
    assert load(saved) == load(FULL)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('timezon = "UTC"', "unknown key 'timezon'. Did you mean 'timezone'?"),
        ("[checks]\nmax_staled = 1", "checks: unknown key 'max_staled'. Did you mean 'max_stalled'?"),
        ('[checks]\ntimezone = "UTC"', "Move it to the top"),
        (
            '[[teams]]\nname = "a"\n[[teams]]\nnmae = "b"',
            "[[teams]] number 2: unknown key 'nmae'. Did you mean 'name'?",
        ),
        ('[teams]\nname = "a"', "[[teams]], with two brackets"),
        ('[[teams]]\ncost_center = "a"', "'name' is missing"),
        ('[[teams]]\nname = "a"\nmatch = { repos = "x" }', "'repos'. Did you mean 'repo'?"),
        ('[[teams]]\nname = "a"\nmatch = { repo = 3 }', "match: expected a list, got a whole number"),
        ('[[teams]]\nname = "a"\nfrom = "soon"', "from: expected a date"),
        ('[[teams]]\nname = "a"\nfrom = 2026-01-01T10:00:00Z', "from: expected a date"),
        ('[[teams]]\nname = "a"\nfrom = 2026-02-01\nuntil = 2026-01-01', "is after `until`"),
        ('timezone = "Europe/Berlinn"', "Did you mean 'Europe/Berlin'?"),
        ('timezone = "../../etc"', "is not a time zone"),
        ('ticket_prefixes = ["PAY-"]', "'PAY-' is not a prefix"),
        ('[[prices]]\nmodel = "*"', "give a `multiplier`, or `input` and `output`"),
        ('[[prices]]\nmodel = "*"\nmultiplier = 1\ninput = 1', "both a `multiplier` and rates"),
        ('[[prices]]\nmodel = "*"\nmultiplier = nan', "multiplier: expected a number"),
        ('[[budgets]]\nperiod = "weekly"\nusd = 1', "period: 'weekly' is not a period"),
        ('[[budgets]]\nperiod = "week"\nusd = -1', "usd: expected a number >= 0"),
        ('[checks]\nmax_data_age = "2 fortnights"', "checks.max_data_age: '2 fortnights' is not a duration"),
        ("[checks]\nmax_data_age = 120", "120 is not a duration"),
        ("[checks]\nmax_unattributed_share = 10", "<= 1"),
        ("reports = 3", "reports: 3 is not a path"),
        ("timezone = UTC", "line 1"),
        ('[[teams]]\nname = "für"'.encode("latin-1"), "Save it as UTF-8"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_cure(content, said):
    with pytest.raises(TelemetryError) as caught:
        load(content)
    assert "my.toml" in str(caught.value)
    assert said in str(caught.value)


def test_a_wrong_webhook_is_not_echoed():
    with pytest.raises(TelemetryError, match="webhook") as caught:
        load('webhook = "hooks.example/s3cret"')
    assert "s3cret" not in str(caught.value)


def test_no_config_is_needed_but_a_named_one_must_exist(scratch_home):
    workspace = locate()
    assert (workspace.config, workspace.named) == (Config(), False)
    assert workspace.db.is_relative_to(scratch_home)
    assert list(scratch_home.iterdir()) == []
    with pytest.raises(TelemetryError, match=r"gone\.toml"):
        locate(config="gone.toml")


def test_an_argument_outranks_the_environment_which_outranks_the_folder(tmp_path, monkeypatch):
    for name in ("telemetry", "environment", "argument"):
        Path(f"{name}.toml").write_text(f'billing_account = "from {name}"')
    assert locate().config.billing_account == "from telemetry"
    monkeypatch.setenv("TELEMETRY_CONFIG", "environment.toml")
    monkeypatch.setenv("TELEMETRY_DB", "environment.db")
    assert (locate().config.billing_account, locate().db) == ("from environment", tmp_path / "environment.db")
    chosen = locate("argument.db", "argument.toml")
    assert (chosen.config.billing_account, chosen.db, chosen.named) == ("from argument", tmp_path / "argument.db", True)
