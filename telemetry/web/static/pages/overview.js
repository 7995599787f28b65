// Spend by team over time against the budgets, and how long phases and merges take.

import { chart } from "../../assets/charts.js";
import { el } from "../../assets/dom.js";
import { changed, drill, pageLink } from "../address.js";
import { badge, card, choices, notes, quiet, tiles, total } from "../parts.js";
import { table } from "../table.js";

const MERGE_COLUMNS = ["team", "merged", "open", "p50_seconds", "p90_seconds", "oldest_open_seconds"];
const NO_SPEND = "No priced spend in this window.";
const NO_BUDGET = "None is set. Add `[[budgets]]` with a `team`, a `period` and `usd` to `telemetry.toml`.";
const NO_PHASE = "No phase ended in this window. Phases come from Catalyst's files.";
const NO_MERGE = "Nothing was merged in this window. `telemetry pull github OWNER/REPO` reads pull requests.";

export const overview = {
  title: () => "Overview",
  controls: () => ["window", "filters"],
  draw: ({ teams, trend, budgets, limits, per, phases, merges }) => [
    tiles(
      [
        "Spend",
        total(teams, "cost_usd"),
        teams.params.prices === "list" ? "estimated at list prices" : "estimated at your prices",
      ],
      ["Sessions", total(teams, "sessions"), `${total(teams, "total_tokens")} tokens`],
      [
        "Merged pull requests",
        total(merges, "merged"),
        `${total(merges, "open")} open, ${total(merges, "closed")} closed`,
      ],
      ["Median time to merge", total(merges, "p50_seconds"), `p90 ${total(merges, "p90_seconds")}`],
    ),
    el(
      "div",
      { class: "columns wide" },
      card(
        "Spend by team",
        grains(per),
        trend.chart ? chart(trend.chart, { onPick: drill, limits, height: 330 }) : quiet(NO_SPEND),
      ),
      el(
        "div",
        { class: "stack" },
        card("Budgets", null, budgets.length ? budgets.map(budget) : quiet(NO_BUDGET)),
        el("section", { class: "card teams", "aria-label": "Teams" }, table(teams, { show: ["team", "cost_usd"] })),
      ),
    ),
    el(
      "div",
      { class: "columns" },
      spread("Time in each phase", phases, NO_PHASE),
      spread("Time to merge", merges, NO_MERGE, merges.rows.length > 0 && table(merges, { show: MERGE_COLUMNS })),
    ),
    notes(teams),
  ],
};

function grains(per) {
  return choices(
    "Bars",
    ["day", "week", "month"].map((label) => ({ label, link: changed({ per: label }), chosen: label === per })),
  );
}

function spread(title, view, none, more) {
  const figures = el(
    "a",
    { href: pageLink("reports", { report: view.report }), "aria-label": `${title}, as a table` },
    "Table",
  );
  return card(title, figures, view.chart?.kind === "spread" ? chart(view.chart, { onPick: drill }) : quiet(none), more);
}

// Its link shows the team's spend period by period, with the budget as a line.
function budget({ subject, period, value, limit, forecast, status, detail, texts }) {
  const per = period.includes("W") ? "week" : period.length > 7 ? "day" : "month";
  const href = changed({ per, where: subject === "(all)" ? null : `team=${subject}` });
  const state = status === "failed" ? "over" : status === "no_data" ? "no data" : forecast > limit ? "at risk" : "ok";
  const fill = (kind, amount) =>
    el("i", { class: kind, style: { width: `${Math.min((100 * amount) / limit || 0, 100)}%` } });
  return el(
    "div",
    { class: "budget", "data-tone": state },
    el("div", { class: "row" }, el("a", { href }, subject === "(all)" ? "All teams" : subject), badge(state)),
    el("div", { class: "meter" }, fill("forecast", forecast), fill("spent", value)),
    el("p", {}, el("b", {}, texts.value), ` of ${texts.limit} in ${period}`),
    el("p", { class: "notes" }, [forecast !== null && `Forecast ${texts.forecast}`, detail].filter(Boolean).join(": ")),
  );
}
