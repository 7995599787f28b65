// The list of reports, and any one of them as a chart and a sortable table.

import { chart } from "../../assets/charts.js";
import { el } from "../../assets/dom.js";
import { asked, changed, drill, go, only, pageLink } from "../address.js";
import { card, choices, downloads, notes, quiet } from "../parts.js";
import { table } from "../table.js";

const FORMATS = { CSV: "csv", JSON: "json", HTML: "html" };
const OPTIONS = ["since", "until", "tz", "now", "where", "by", "sort", "limit", "compare"];

export const reports = {
  title: (params) => (params.get("report") ? `Report: ${params.get("report")}` : "Reports"),
  controls: () => ["window", "filters"],
  draw: (data) => (data.reports ? list(data.reports) : one(data)),
};

function list(all) {
  const entry = ({ name, description }) =>
    el("a", { class: "card", href: pageLink("reports", { report: name }) }, el("h2", {}, name), quiet(description));
  return el("div", { class: "gallery" }, all.map(entry));
}

function one({ report: view, description, dimensions, meanings }) {
  const { by, since } = view.params;
  const file = (format) => `api/reports/${encodeURIComponent(view.report)}${only(OPTIONS, { format })}`;
  const compared = asked().get("compare") === "previous";
  const compare = {
    label: "Compare with the period before",
    link: changed({ compare: !compared && "previous", sort: null }),
    chosen: compared,
  };
  return [
    el(
      "div",
      { class: "row" },
      quiet(description),
      by.length > 0 &&
        el("div", { class: "buttons" }, groupings(by, dimensions), since && choices("Comparison", [compare])),
    ),
    view.chart && card(view.chart.caption, null, chart(view.chart, { onPick: drill })),
    card("Rows", downloads(FORMATS, file), table(view, { meanings, sortedByServer: true })),
    notes(view),
  ];
}

// A menu for each dimension in use, and one to add another.
function groupings(by, dimensions) {
  const offered = [...new Set([...dimensions.filter((name) => !name.startsWith("label")), ...by])];
  return [...by, ""].map((current, index) => {
    const onchange = ({ target }) =>
      go(changed({ by: by.toSpliced(index, 1, target.value).filter(Boolean).join(), sort: null }));
    const options = ["", ...offered].map((value) => el("option", { value, selected: value === current }, value || "–"));
    return el(
      "label",
      {},
      el("span", {}, index ? "then by" : "By"),
      el("select", { onchange, "data-focus": `by ${index}` }, options),
    );
  });
}
