"""Drives the dashboard in the Chromium on PATH. Any dialog, console error or foreign request fails a test."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from telemetry.outputs.html import to_html
from telemetry.web.guards import Access
from tests.web.small_fleet import IMAGE, NOW, SCRIPT, fill, micros, script_enters

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PAGES = {
    "": IMAGE,
    "page=fleet": SCRIPT,
    "page=tickets": SCRIPT,
    "page=timeline&orchestrator=night": SCRIPT,
    f"page=ticket&ticket={quote(SCRIPT)}": SCRIPT,
    "page=statement&detail=true": SCRIPT,
    "page=reports&report=tickets": SCRIPT,
}


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        stop = pytest.fail if os.environ.get("REQUIRE_CHROMIUM") else pytest.skip
        stop("The dashboard's tests need `chromium` on PATH; on Debian, `apt-get install chromium`.")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def new_page(browser):
    pages, problems = [], []

    def new_page(**options):
        page = browser.new_page(**options)
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: "status of 400" in line.text or problems.append(line.text))
        page.on("request", lambda sent: re.match(r"file:|http://127\.0\.0\.1:", sent.url) or problems.append(sent.url))
        pages.append(page)
        return page

    yield new_page
    found = list(problems)
    for page in pages:
        page.close()
    assert found == []


@pytest.fixture
def visit(served, new_page):
    def visit(query="", page=None):
        page = page or new_page()
        page.goto(f"{served.url}/?now={NOW}&{query}")
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        return page

    return visit


def link(page, name):
    return page.get_by_role("link", name=name, exact=True).first


def tile(page, label):
    return page.locator(".tile", has=page.get_by_text(label, exact=True)).locator("dd").first


def column(page, number):
    return page.locator(f"tbody td:nth-child({number})")


def asked(page):
    return parse_qs(urlsplit(page.url).query)


def drawn(page):
    """The first chart's values, as Chart.js holds them."""
    return dict(page.evaluate("Object.values(Chart.instances)[0].data.datasets.map((each) => [each.label, each.data])"))


def test_the_overview_sets_spend_against_budgets(visit):
    page = visit()
    expect(tile(page, "Spend")).to_have_text("$20.00")
    expect(tile(page, "Median time to merge")).to_have_text("2h 0m")
    expect(page.locator(".budget")).to_contain_text("over$15.00 of $10.00 in 2026-W27")
    expect(page.locator("canvas")).to_have_count(3)
    assert drawn(page) == {"payments": [12, None, 3], IMAGE: [None, None, 5]}
    page.locator(".budget a").click()
    expect(tile(page, "Spend")).to_have_text("$15.00")
    assert drawn(page) == {"payments": [15], "budget of $10.00 a week": [10]}


def test_every_page_shows_markup_as_text_and_fits_a_phone(visit, new_page):
    page = new_page(viewport={"width": 360, "height": 700})
    for query, name in PAGES.items():
        expect(visit(query, page).locator("main")).to_contain_text(name)
        assert page.locator("main script, main img, [role=alert]").count() == 0, query
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, query


def test_clicks_lead_from_a_team_to_its_tickets_to_their_sessions(visit):
    page = visit("since=2026-W27")
    where = page.evaluate("Object.values(Chart.instances)[0].getDatasetMeta(0).data[0].getCenterPoint()")
    page.locator("canvas").first.click(position=where)
    expect(column(page, 1)).to_have_text(["PAY-1", "PAY-2"])
    link(page, "PAY-1").click()
    expect(page.locator(".lane .name")).to_contain_text(["implementing", "validating", "implementing"])
    expect(page.locator(".bar.pr")).to_have_attribute("aria-label", re.compile("2h 0m"))
    link(page, "session-a").click()
    expect(column(page, 3)).to_have_text(["$12.00"])
    assert asked(page)["since"] == ["2026-W27"]
    page.go_back()
    expect(page.locator("h1")).to_have_text("PAY-1")


def test_the_window_the_zone_and_the_filters_live_in_the_url(visit):
    page = visit()
    page.get_by_label("Since", exact=True).fill("2026-07-02")
    page.get_by_label("Zone", exact=True).fill("Pacific/Honolulu")
    page.get_by_label("Filter", exact=True).fill("team=payments")
    page.keyboard.press("Enter")
    expect(tile(page, "Spend")).to_have_text("$3.00")
    assert asked(page) == {
        "now": [NOW],
        "since": ["2026-07-02"],
        "tz": ["Pacific/Honolulu"],
        "where": ["team=payments"],
    }
    page.reload()
    expect(tile(page, "Spend")).to_have_text("$3.00")
    assert page.evaluate("Object.values(Chart.instances)[0].data.labels") == ["2026-07-02"]
    link(page, "Remove the filter team=payments").click()
    expect(tile(page, "Spend")).to_have_text("$8.00")
    page.get_by_label("Since", exact=True).fill("soon")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("'soon' is not a time")
    expect(page.get_by_label("Since", exact=True)).to_be_focused()


def test_a_report_is_regrouped_and_sorted_by_keyboard(visit):
    page = visit("page=reports&report=spend")
    page.get_by_role("combobox").filter(has_text="team").first.select_option("ticket")
    expect(column(page, 2)).to_have_text(["$12.00", "$5.00", "$3.00"])
    page.get_by_role("button", name="cost").press("Enter")
    expect(page.locator("[aria-sort=descending]")).to_have_text("cost")
    page.keyboard.press("Enter")
    expect(column(page, 2)).to_have_text(["$3.00", "$5.00", "$12.00"])
    assert asked(page)["sort"] == ["cost_usd:asc"]
    visit("page=tickets", page).get_by_role("button", name="cost").dblclick()
    expect(column(page, 3)).to_have_text(["$3.00", "$5.00", "$12.00"])


def test_the_gantt_chart_is_to_scale_and_can_be_walked_by_keyboard(visit):
    page = visit("page=timeline")
    link(page, "night").press("Enter")
    expect(page.locator("h1")).to_have_text("Timeline of night")
    bars = page.locator(".lane", has_text="PAY-1").locator(".bar")
    hour, half, _, two_hours = (bar.bounding_box()["width"] for bar in bars.all())
    assert (hour / half, two_hours / hour) == pytest.approx((2, 2), rel=0.02)
    link(page, "PAY-1").press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".readout")).to_contain_text("PAY-1 · validating · 30m 0s")


def test_the_fleet_follows_what_is_ingested(visit, fleet):
    page = visit("page=fleet")
    expect(page.locator(".tile dt + dd")).to_have_text(["1", "0", "1", "0"])
    expect(page.locator(".facts")).to_contain_text("Circulation score0.75")
    expect(page.get_by_role("status")).to_have_text("live")
    fleet.store(*script_enters("shipping", micros(3) + 149 * 60 * 10**6))  # a minute ago
    expect(page.locator(".records .fresh")).to_contain_text([SCRIPT])
    expect(page.locator(".tile dt + dd")).to_have_text(["2", "0", "0", "0"])


def test_the_statement_can_be_downloaded(visit):
    page = visit("page=statement")
    expect(page.locator("h2")).to_have_text("2026-W27 provisional")
    expect(page.locator("tfoot")).to_contain_text("$20.00")
    for label, suffix, content in [("CSV", "csv", b"payments,cc-410,PAY,usage,,15.00"), ("Excel", "xlsx", b"PK")]:
        with page.expect_download() as started:
            link(page, f"↓ {label}").click()
        assert started.value.suggested_filename == f"statement-2026-W27.{suffix}"
        assert content in Path(started.value.path()).read_bytes()
    link(page, "← Earlier").click()
    expect(page.locator("main")).to_contain_text("Nothing was spent in this week.")


def test_the_theme_follows_the_system_until_one_is_chosen(visit, new_page):
    page = visit(page=new_page(color_scheme="dark"))
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 17, 22)")
    page.get_by_role("button", name="Theme").click()
    assert page.evaluate("Chart.defaults.color") == "rgb(91, 101, 119)"
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 246, 248)")


def test_an_empty_store_says_what_to_do_and_then_fills_in(start, fleet, new_page):
    served, page = start(workspace=fleet.workspace), new_page()
    page.goto(served.url)
    expect(page.locator("pre")).to_contain_text(["telemetry ingest", served.url, "telemetry demo"])
    fill(fleet)
    expect(tile(page, "Spend")).to_have_text("$20.00")


def test_a_person_gives_the_token_as_a_password(start, fleet, new_page):
    served = start(Access("0.0.0.0", "sesame"), fill(fleet).workspace)
    page = new_page(http_credentials={"username": "", "password": "sesame"})
    page.goto(f"{served.url}/?page=fleet")
    expect(page.get_by_role("status")).to_have_text("live")


def test_an_html_report_draws_its_chart_from_one_file(fleet, new_page):
    file = fleet.write("spend.html", to_html(fill(fleet).report("spend", "ticket")))
    page, requests = new_page(), []
    page.on("request", lambda sent: requests.append(sent.url))
    page.goto(file.as_uri())
    expect(column(page, 1)).to_have_text(["PAY-1", SCRIPT, "PAY-2"])
    assert (drawn(page), requests) == ({"cost": [12, 5, 3]}, [file.as_uri()])
