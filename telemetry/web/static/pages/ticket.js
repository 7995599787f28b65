// One ticket: its phases and pull requests in time, what each phase cost, and its sessions.

import { chart } from "../../assets/charts.js";
import { el } from "../../assets/dom.js";
import { drillLink } from "../address.js";
import { gantt } from "../gantt.js";
import { badge, card, notes, quiet, tiles, total } from "../parts.js";
import { table } from "../table.js";

export const ticket = {
  title: (asked) => asked.get("ticket") || "Ticket",
  controls: () => ["window"],
  draw(data) {
    const { ticket: about, phases, sessions, bars } = data;
    if (!about.rows.length && !bars.length && !sessions.rows.length) {
      return card("Nothing is known of this ticket in this window", null, quiet("Check its key, or widen the window."));
    }
    return [
      about.rows.map(facts),
      tiles(
        ["Cost", total(phases, "cost_usd"), `${total(phases, "total_tokens")} tokens`],
        ["Lead time", total(about, "p50_lead_seconds"), "from first activity to merge"],
        ["Phase visits", total(about, "visits"), `pull requests: ${total(about, "prs")}`],
        ["Sessions", total(sessions, "sessions"), "that spent something on it"],
      ),
      card(
        "Timeline",
        started(bars, data.tz),
        bars.length ? gantt(bars.map(lane), data) : quiet("It has no phase and no pull request."),
      ),
      phases.chart && card("Cost by phase", null, chart(phases.chart)),
      card(
        "Sessions",
        null,
        table(sessions, { hide: ["sessions"], none: "No session is linked to it." }),
      ),
      notes(phases),
    ];
  },
};

function facts(row) {
  const fact = (name) => {
    const href = drillLink(name, row[name]);
    return (
      row[name] &&
      el("span", {}, el("span", { class: "quiet" }, `${name} `), href ? el("a", { href }, row[name]) : row[name])
    );
  };
  return el("p", { class: "byline" }, badge(row.outcome), ["team", "orchestrator", "repo"].map(fact));
}

function started([first], zone) {
  return first && el("span", { class: "notes" }, `from ${first.texts.started_at} (${zone})`);
}

function lane(bar) {
  const { texts } = bar;
  const length = bar.ended_at ? texts.seconds : `open ${texts.open_seconds}`;
  const aside = [el("span", {}, length), el("span", { class: "quiet" }, texts.cost_usd)];
  return { label: texts.name, bars: [bar], aside };
}
