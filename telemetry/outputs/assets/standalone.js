// Adds the chart to an HTML report. Where no script runs, the report has its table and no gap.

import { chart, drawCharts } from "./charts.js";
import { el } from "./dom.js";

const figures = JSON.parse(document.getElementById("chart").dataset.chart);
const section = el("section", { class: "card" }, el("h2", {}, figures.caption), chart(figures));
document.querySelector(".card").before(section);
drawCharts();
