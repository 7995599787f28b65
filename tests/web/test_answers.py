import json
from base64 import b64encode
from urllib.parse import quote

import pytest
from prometheus_client.parser import text_string_to_metric_families

from telemetry import cli
from telemetry.web.guards import Access
from tests.web.small_fleet import CONFIG, IMAGE, NOW


def get(served, path):
    reply = served.call("GET", path)
    assert reply.status == 200, reply.body
    return json.loads(reply.body)


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("summary?limit=2", "--limit 2 --json"),
        ("reports/spend?by=day,team&tz=Asia/Tokyo", "report spend --by day,team --tz Asia/Tokyo --json"),
        ("reports/spend?sort=+cost_usd&limit=1", "report spend --sort +cost_usd --limit 1 --json"),
        ("reports/daily?where=team=pay*&format=csv", "report daily --where team=pay* --format csv"),
        ("reports/phases?since=1d&compare=previous", "report phases --since 1d --compare previous --json"),
        ("reports/spend?format=html", "report spend --format html"),
        ("statement?week=2026-W27&format=csv&detail=1", "export --week 2026-W27 --detail"),
        ("statement?month=2026-07&invoice_total=100", "export --month 2026-07 --invoice-total 100 --json"),
    ],
)
def test_an_answer_is_the_command_lines_byte_for_byte(served, fleet, capsys, path, command):
    assert cli.run([*command.split(), "--now", NOW, "--db", str(fleet.db), "--config", str(fleet.config)]) == 0
    assert served.call("GET", f"/api/{path}&now={NOW}").body.decode() == capsys.readouterr().out


def test_every_listed_report_is_served_and_has_a_page(served):
    names = [row["name"] for row in get(served, "/api/reports")["rows"]]
    assert {"spend", "phases", "merge-latency", "workers"} <= {*names}
    for name in names:
        assert get(served, f"/api/pages/reports?report={name}&now={NOW}")["report"]["report"] == name


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/api/reports/spnd", 404, "Did you mean 'spend'?"),
        ("/api/reports/spend?sinse=7d", 400, "Did you mean 'since'?"),
        ("/api/reports/spend?since=soon", 400, "is not a time"),
        ("/api/reports/spend?by=colour", 400, "no dimension"),
        ("/api/reports/spend?where=team", 400, "DIMENSION=VALUE"),
        ("/api/reports/spend?limit=-1", 400, "whole number"),
        ("/api/reports/spend?format=pdf", 400, "Use json or csv"),
        ("/api/statement", 400, "Give one period"),
        ("/api/pages/overview?tz=Mars", 400, "Mars"),
        ("/api/pages/overveiw", 404, "Did you mean 'overview'?"),
        ("/events?kind=gossip", 400, "no kind"),
        ("/events?after=12", 400, "no id of this stream"),
        ("/static/../app.py", 404, "Not Found"),
    ],
)
def test_a_wrong_question_is_told_why(server, path, status, words):
    reply = server.call("GET", path)
    assert reply.status == status
    assert words in json.loads(reply.body)["message"]


@pytest.mark.parametrize("asked", ["", "&since=1d", "&where=team=payments", "&until=2026-07-01&where=project=PAY"])
def test_the_overview_shares_work_without_changing_a_figure(served, asked):
    page = get(served, f"/api/pages/overview?now={NOW}{asked}")
    for part, path in {"teams": "spend?", "trend": "spend?by=day,team&", "phases": "phases?"}.items():
        alone = get(served, f"/api/reports/{path}now={NOW}{asked}")
        assert (page[part]["rows"], page[part]["total"]) == (alone["rows"], alone["total"])
    # A budget is about its own period and team, whatever the page shows.
    assert [(each["subject"], each["value"], each["status"]) for each in page["budgets"]] == [
        ("payments", 15, "failed")
    ]


def test_a_filter_that_a_report_lacks_is_named(served):
    page = get(served, f"/api/pages/overview?now={NOW}&where=model=*haiku*")
    assert (page["teams"]["total"]["cost_usd"], page["merges"]["total"]["merged"]) == (3, 1)
    assert "The filter on model does not apply to phases or merge-latency." in str(page["remarks"])


def test_an_edited_config_needs_no_restart(served, fleet):
    fleet.configure(CONFIG.replace("payments", "billing"))
    assert get(served, "/api/reports/spend")["rows"][0]["team"] == "billing"


def test_prometheus_can_read_the_metrics(served):
    families = text_string_to_metric_families(served.call("GET", f"/metrics?now={quote(NOW)}").body.decode())
    found = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    expected = {
        ("telemetry_spend_usd", "payments"): 15,
        ("telemetry_spend_usd", IMAGE): 5,
        ("telemetry_merge_p50_seconds", "payments"): 7200,
        ("telemetry_phase_p50_seconds", "implementing"): 2700,
        ("telemetry_workers", "stalled"): 1,
        ("telemetry_workers", "dead"): 0,
        ("telemetry_stored_rows", "events"): 8,
    }
    assert {key: found[key] for key in expected} == expected
    assert ("telemetry_phase_p50_seconds", "planning") not in found  # unknown is no sample, not 0


def test_an_empty_store_has_metrics(server):
    assert b'telemetry_stored_rows{table="events"} 0.0' in server.call("GET", "/metrics").body


def test_the_guards_cover_all_that_can_be_read(start):
    server = start(Access("0.0.0.0", "sesame"))
    password = {"Authorization": f"Basic {b64encode(b'anyone:sesame').decode()}"}
    wrong = {"Authorization": f"Basic {b64encode(b'sesame:').decode()}"}
    for path in ("/", "/static/app.js", "/api/summary", "/api/pages/fleet", "/metrics", "/events"):
        refused = [{}, wrong, password | {"Host": "shop.example"}, password | {"Origin": "https://shop.example"}]
        assert [server.call("GET", path, headers=headers).status for headers in refused] == [401, 401, 403, 403]
    page = server.call("GET", "/", headers=password)
    assert page.status == 200
    assert page.getheader("Content-Security-Policy").startswith("default-src 'none'; script-src 'self';")
