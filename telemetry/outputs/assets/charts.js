// Draws what telemetry/outputs/charts.py arranges, with Chart.js. The dashboard and HTML reports share this file.

import { el } from "./dom.js";
import { ROUND_SECONDS, roundStep, tick } from "./ticks.js";

const COLOURS = 10;
const LAYOUTS = { stacks: overTime, lines: overTime, bars: byRow, spread };

// `onPick` is given the dimensions of a bar that is clicked. `limits` are lines across a chart over time.
export function chart(figures, { onPick, limits = [], height = 280 } = {}) {
  const canvas = el("canvas", { role: "img", "aria-label": `Chart of ${figures.caption}` });
  const pixels = figures.keys ? 44 + 26 * figures.labels.length : height;
  const figure = el("figure", {}, el("div", { class: "plot", style: { height: `${pixels}px` } }, canvas));
  figure.draw = () => {
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, configuration(figures, limits, onPick));
  };
  return figure;
}

// Draws the charts that are in the document, in the colours that it has now, and frees those that have left it.
export function drawCharts() {
  for (const each of Object.values(Chart.instances)) if (!each.canvas.isConnected) each.destroy();
  Chart.defaults.color = colour("--quiet");
  Chart.defaults.borderColor = colour("--line");
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  for (const figure of document.querySelectorAll("figure")) figure.draw?.();
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);

function configuration(figures, limits, onPick) {
  const { type, datasets, ...options } = LAYOUTS[figures.kind](figures, limits);
  const picked = (event, drawn) => {
    const [bar] = drawn.getElementsAtEventForMode(event, "nearest", { intersect: true }, false);
    return onPick && bar && (figures.keys?.[bar.index] ?? figures.series[bar.datasetIndex]?.key);
  };
  return {
    type,
    data: { labels: figures.labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false, axis: options.indexAxis ?? "x" },
      onHover: (event, _, drawn) => (drawn.canvas.style.cursor = picked(event, drawn) ? "pointer" : ""),
      // Chart.js is still handling the click, so the chart must outlive it.
      onClick: (event, _, drawn) => picked(event, drawn) && setTimeout(onPick, 0, picked(event, drawn)),
      plugins: {
        legend: { display: datasets.length > 1, align: "start", labels: { boxWidth: 10, boxHeight: 10, padding: 14 } },
        tooltip: {
          padding: 10,
          boxPadding: 4,
          filter: (item) => figures.series[item.datasetIndex]?.values[item.dataIndex] != null,
          callbacks: { label: ({ dataset, dataIndex }) => dataset.lines[dataIndex] },
        },
      },
      ...options,
    },
  };
}

function overTime(figures, limits) {
  const stacked = figures.kind === "stacks";
  const names = figures.series
    .filter((series) => !series.muted)
    .map((series) => series.name)
    .sort();
  const datasets = figures.series.map((series) => {
    const paint = colour(series.muted ? "--grey" : `--series-${names.indexOf(series.name) % COLOURS}`);
    return { ...dataset(series, paint), borderWidth: stacked ? 0 : 2, pointRadius: 2, maxBarThickness: 56, order: 1 };
  });
  const lines = limits.map(({ name, value }) => ({
    type: "line",
    label: name,
    stack: name,
    data: figures.labels.map(() => value),
    borderColor: colour("--bad"),
    backgroundColor: colour("--bad"),
    borderDash: [6, 4],
    borderWidth: 2,
    pointRadius: figures.labels.length > 1 ? 0 : 4,
  }));
  const x = { stacked, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 24 } };
  const y = { stacked, ...valueAxis(figures) };
  return { type: stacked ? "bar" : "line", datasets: [...datasets, ...lines], scales: { x, y } };
}

function byRow(figures) {
  const datasets = [{ ...dataset(figures.series[0], colour("--series-0")), barThickness: 16, borderRadius: 3 }];
  return { type: "bar", indexAxis: "y", datasets, scales: { x: valueAxis(figures), y: nameAxis(figures) } };
}

// A notch at the median, a box up to the 90th percentile and a whisker up to the longest, on a logarithmic axis.
function spread(figures) {
  const [median, high, longest] = figures.series.map((series) => series.values.map((value) => Math.max(value, 1)));
  const shapes = [
    { from: median, to: median, paint: "--text", barThickness: 18, minBarLength: 3 },
    { from: median, to: high, paint: "--series-0", barThickness: 12, borderRadius: 2 },
    { from: high, to: longest, paint: "--grey", barThickness: 3 },
  ];
  const datasets = shapes.map(({ from, to, paint, ...shape }, index) => ({
    ...dataset(figures.series[index], colour(paint)),
    ...shape,
    grouped: false,
    data: from.map((start, row) => [start, to[row]]),
  }));
  const x = {
    type: "logarithmic",
    min: ROUND_SECONDS.findLast((mark) => mark < Math.min(...median)) ?? 0.5,
    max: Math.max(...longest) * 1.3,
    border: { display: false },
    afterBuildTicks: (axis) => {
      axis.ticks = ROUND_SECONDS.filter((mark) => axis.min <= mark && mark <= axis.max).map((value) => ({ value }));
    },
    ticks: { maxRotation: 0, callback: (value) => tick("seconds", value) },
  };
  return { type: "bar", indexAxis: "y", datasets, scales: { x, y: nameAxis(figures) } };
}

function dataset({ name, values, texts }, paint) {
  const lines = texts.map((text) => `${name}: ${text}`);
  return { label: shortened(name), data: values, lines, backgroundColor: paint, borderColor: paint };
}

function valueAxis({ unit, series }) {
  const largest = series.flatMap((each) => each.values).reduce((most, value) => Math.max(most, value), 0);
  const spacing = unit === "seconds" ? { stepSize: roundStep(largest, 6) } : { maxTicksLimit: 6 };
  const ticks = { ...spacing, maxRotation: 0, callback: (value) => tick(unit, value) };
  return { beginAtZero: true, border: { display: false }, ticks };
}

function nameAxis({ labels }) {
  const callback = function (index) {
    return shortened(labels[index], this.chart.width / 18);
  };
  return { grid: { display: false }, ticks: { autoSkip: false, color: colour("--text"), callback } };
}

function shortened(text, most = 36) {
  return text.length > most ? `${text.slice(0, most - 1)}\u2026` : text;
}

function colour(name) {
  // Reading a property that uses the variable resolves light-dark(), which a canvas cannot.
  const probe = document.body.appendChild(el("i", { style: { color: `var(${name})` } }));
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}
