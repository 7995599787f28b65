from datetime import date

from telemetry.answers import Answer, Remark
from telemetry.outputs.charts import chart_of
from telemetry.outputs.html import displayed, to_html


def answer(by, columns, *rows, **more):
    columns = columns.split()
    rows = [dict(zip(columns, row, strict=True)) for row in rows]
    return Answer(report="spend", params={"by": by.split()}, columns=columns, rows=rows, **more)


def values(chart):
    return {series["name"]: series["values"] for series in chart["series"]}


def test_spend_over_time_is_stacked_and_quiet_days_keep_their_place():
    rows = [(date(2026, 7, 1), "web", 1.0), (date(2026, 7, 3), "pay", 2.5), (None, "pay", 9.0)]
    chart = chart_of(answer("day team", "day team cost_usd", *rows))
    assert (chart["kind"], chart["labels"]) == ("stacks", ["2026-07-01", "2026-07-02", "2026-07-03"])
    assert values(chart) == {"pay": [None, None, 2.5], "web": [1.0, None, None]}
    assert chart["series"][0]["texts"] == ["-", "-", "$2.50"]


def test_weeks_run_across_a_years_end_and_medians_are_never_stacked():
    chart = chart_of(answer("week", "week p50_seconds", ("2026-W52", 60), ("2027-W01", 90)))
    assert (chart["kind"], chart["labels"]) == ("lines", ["2026-W52", "2026-W53", "2027-W01"])


def test_small_series_are_gathered_so_that_a_bar_keeps_its_height():
    chart = chart_of(answer("month team", "month team cost_usd", *(("2026-07", f"t{n}", n) for n in range(1, 14))))
    assert values(chart)["3 more"] == [1 + 2 + 3]
    assert sum(each[0] for each in values(chart).values()) == 91


def test_a_chart_says_when_it_leaves_rows_out():
    view = displayed(answer("ticket", "ticket cost_usd", *((f"T-{n}", n) for n in range(25))), most=3)
    assert (len(view["cells"]), view["row_count"], len(view["chart"]["labels"])) == (3, 25, 20)
    assert view["chart"]["caption"] == "cost by ticket, the first 20 of 25"


def test_an_answer_without_figures_has_no_chart_and_its_file_no_script():
    unpriced = answer("team", "team cost_usd", ("pay", None))
    assert chart_of(unpriced) is None
    assert "<script" not in to_html(unpriced)
    assert "No rows." in to_html(answer("team", "team cost_usd"))


def test_a_file_holds_its_table_and_remarks_as_text():
    remarks = [Remark("unpriced_model", "No price for <b>.", 1)]
    html = to_html(answer("team", "team cost_usd", ("</script>é{x}", 1204.5), remarks=remarks))
    assert '<td class="left">&lt;/script&gt;&#233;{x}</td><td class="right">$1,204.50</td>' in html
    assert "No price for &lt;b&gt;." in html
    assert html.count("</script>") == 2
    assert html.isascii()
