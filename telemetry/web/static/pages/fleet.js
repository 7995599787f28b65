// The fleet now: its workers, its vitals, and records as they arrive.

import { chart, drawCharts } from "../../assets/charts.js";
import { el, present } from "../../assets/dom.js";
import { fetchPage } from "../address.js";
import { liveRecords } from "../live.js";
import { card, keepingFocus, tiles, total } from "../parts.js";
import { table } from "../table.js";

const SOONEST_MS = 3000;
const LATEST_MS = 30000; // a worker stalls without any news
const MEANINGS = {
  running: "with a recent sign of life",
  waiting: "for a merge or a person",
  stalled: "silent for 15 minutes",
  dead: "its process is gone",
};

export const fleet = {
  title: () => "Fleet now",
  controls: () => ["filters"],
  draw(data, signal) {
    const [workers, vitals] = [el("div", { class: "stack" }), el("div", { class: "stack" })];
    const order = {};
    let [freshAt, hasNews] = [0, false];
    const fill = (latest) => {
      keepingFocus(() => workers.replaceChildren(...drawWorkers(latest, order)));
      vitals.replaceChildren(...present([drawVitals(latest.vitals)]));
      freshAt = Date.now();
    };
    const refresh = async () => {
      if (document.hidden || Date.now() - freshAt < (hasNews ? SOONEST_MS : LATEST_MS)) return;
      [freshAt, hasNews] = [Infinity, false];
      const latest = await fetchPage("fleet", signal).catch(() => null);
      freshAt = Date.now();
      if (!latest?.workers) return; // the stream's badge says that the server is away
      fill(latest);
      drawCharts();
    };
    fill(data);
    const timer = setInterval(refresh, 250);
    signal.addEventListener("abort", () => clearInterval(timer));
    return [
      workers,
      el(
        "div",
        { class: "columns wide" },
        liveRecords(data, signal, () => (hasNews = true)),
        vitals,
      ),
    ];
  },
};

function drawWorkers({ states, workers }, order) {
  const tile = ([state, count]) => [state, count, MEANINGS[state], count > 0 && state];
  const none = "No run is in a phase now. Workers come from Catalyst's files: `telemetry ingest --watch` follows them.";
  return [
    tiles(...Object.entries(states).map(tile)),
    card("Workers", null, table(workers, { hide: ["pid"], none, order })),
  ];
}

function drawVitals(vitals) {
  if (!vitals.rows.length) return null;
  const figures = {
    "Circulation score": "circulation_score",
    "Deferred ratio": "deferred_ratio",
    "Most cold zones": "max_cold_zone_count",
    "Pane pulse": "pane_pulse",
  };
  const line = ([label, column]) =>
    el("div", { class: "row" }, el("dt", { class: "quiet" }, label), el("dd", {}, total(vitals, column)));
  return card(
    "Vitals",
    el("span", { class: "notes" }, "means of the last 14 days"),
    vitals.chart && [el("p", { class: "notes" }, vitals.chart.caption), chart(vitals.chart, { height: 180 })],
    el("dl", { class: "facts" }, Object.entries(figures).map(line)),
  );
}
