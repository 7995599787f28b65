// A Gantt chart made of elements, so that its bars can be reached by keyboard and read by a screen reader.

import { el } from "../assets/dom.js";
import { roundStep, tick } from "../assets/ticks.js";
import { clockFormat } from "./parts.js";

const COLOURS = 10;

// A lane is `{label, bars, aside}`. If `aligned`, each lane starts at zero instead of at its time of day.
export function gantt(lanes, { open_until: openUntil, tz }, aligned = false) {
  const placed = lanes.map((lane) => ({ ...lane, spans: spansOf(lane.bars, openUntil, aligned) }));
  const all = placed.flatMap((lane) => lane.spans);
  const first = all.reduce((least, span) => Math.min(least, span.start), Infinity);
  const last = rightEdge(all, first);
  const share = (seconds) => `${(100 * seconds) / (last - first)}%`;
  const phases = [...new Set(all.filter(({ bar }) => bar.kind === "phase").map(({ bar }) => bar.name))];
  const paint = (name) => `var(--series-${phases.indexOf(name) % COLOURS})`;
  const marks = marksOf(first, last, aligned ? null : tz);
  const readout = el(
    "p",
    { class: "readout quiet", "aria-hidden": "true" },
    "Point at a bar, or Tab to a row and use ← and →.",
  );

  const drawBar = ({ bar, start, end }, index) => {
    const point = () => (readout.textContent = describe(bar));
    return el("span", {
      class: ["bar", bar.kind, bar.ended_at ? "" : "open"].join(" "),
      style: {
        left: share(start - first),
        width: share(Math.min(end, last) - start),
        color: bar.kind === "pr" ? "" : paint(bar.name),
      },
      role: "img",
      "aria-label": describe(bar),
      tabindex: index ? -1 : 0,
      onfocus: point,
      onpointerenter: point,
    });
  };
  const rules = () => marks.map(({ at }) => el("i", { style: { left: share(at - first) } }));
  const drawLane = ({ label, spans, aside }) =>
    line(label, el("div", { class: "track", onkeydown: step }, rules(), spans.map(drawBar)), aside);
  const axis = el(
    "div",
    { class: "axis" },
    marks.map(({ at, text }) => el("span", { style: { left: share(at - first) } }, text)),
  );
  const key = (name, color) => el("span", {}, el("i", { style: { color } }), name);
  const keys = [
    phases.map((name) => key(name, paint(name))),
    all.some(({ bar }) => bar.kind === "pr") && key("pull request open", ""),
  ];
  const grid = el("div", { class: "gantt" }, line(null, axis), placed.map(drawLane));
  return [el("div", { class: "legend" }, keys), grid, readout];
}

// Whether the tickets are so far apart in time that, by the clock, each would be a sliver.
export function isSparse(lanes) {
  const starts = lanes.map(({ bars }) => Date.parse(bars[0].started_at)).filter(Boolean);
  const lengths = lanes.flatMap(({ bars }) => bars.map((bar) => bar.seconds * 1000));
  return Math.max(...starts) - Math.min(...starts) > 20 * lengths.reduce((most, each) => Math.max(most, each), 0);
}

// What has been open for days fades out at the edge, so that it does not squeeze all that has ended.
function rightEdge(spans, first) {
  const latest = (pick) => spans.reduce((most, span) => Math.max(most, pick(span)), first);
  const settled = latest(({ bar, start, end }) => (bar.ended_at ? end : start));
  const furthest = Math.max(settled + (settled - first) / 3, first + 3600);
  return Math.max(
    Math.min(
      latest(({ end }) => end),
      furthest,
    ),
    first + 1,
  );
}

function line(label, middle, aside = []) {
  return el(
    "div",
    { class: "lane" },
    el("div", { class: "name" }, label),
    middle,
    el("div", { class: "aside" }, aside),
  );
}

function spansOf(bars, openUntil, aligned) {
  const seconds = (time) => Date.parse(time) / 1000;
  const spans = bars.map((bar) => {
    const start = seconds(bar.started_at ?? bar.ended_at ?? openUntil);
    return { bar, start, end: Math.max(start, seconds(bar.ended_at ?? openUntil)) };
  });
  const origin = aligned ? Math.min(...spans.map(({ start }) => start)) : 0;
  return spans.map(({ bar, start, end }) => ({ bar, start: start - origin, end: end - origin }));
}

// Round times of day in the zone, or without one round lengths of time.
function marksOf(first, last, zone) {
  const stride = roundStep(last - first, innerWidth < 700 ? 3 : 8);
  const [day, time] = [
    { day: "numeric", month: "short" },
    { hour: "2-digit", minute: "2-digit" },
  ];
  const parts = stride >= 86400 ? day : last - first > 86400 ? { ...day, ...time } : time;
  const format = zone && clockFormat(zone, stride < 60 ? { ...parts, second: "2-digit" } : parts);
  const offset = (at) => (zone ? offsetOf(at, zone) : 0);
  const marks = [];
  for (let local = Math.ceil((first + offset(first)) / stride) * stride; ; local += stride) {
    const at = local - offset(local - offset(first));
    if (at > last) return marks;
    marks.push({ at, text: zone ? format(at * 1000) : tick("seconds", at) });
  }
}

function offsetOf(seconds, timeZone) {
  const named = clockFormat(timeZone, { timeZoneName: "longOffset" })(seconds * 1000);
  const [, sign, hours, minutes] = named.match(/GMT([+-])(\d\d):(\d\d)/) ?? ["", "+", 0, 0];
  return (sign === "-" ? -1 : 1) * (hours * 3600 + minutes * 60);
}

function describe({ ticket, ended_at: ended, cost_usd: cost, seconds, outcome, texts }) {
  const span = ended
    ? `${texts.started_at} to ${texts.ended_at}`
    : `open ${texts.open_seconds}, since ${texts.started_at}`;
  const facts = [
    ticket,
    texts.name,
    seconds !== null && texts.seconds,
    cost !== null && texts.cost_usd,
    ended && outcome,
    span,
  ];
  return facts.filter(Boolean).join(" · ");
}

function step(event) {
  const next = { ArrowLeft: event.target.previousElementSibling, ArrowRight: event.target.nextElementSibling }[
    event.key
  ];
  if (next?.matches(".bar")) next.focus();
}
