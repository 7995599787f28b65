// The small pieces that pages are made of.

import { el } from "../assets/dom.js";
import { asked } from "./address.js";

export function card(title, aside, ...content) {
  return el("section", { class: "card" }, el("div", { class: "row" }, el("h2", {}, title), aside), content);
}

export function tiles(...all) {
  const tile = ([label, value, detail, tone]) =>
    el(
      "div",
      { class: "card tile", "data-tone": tone },
      el("dt", {}, label),
      el("dd", {}, value),
      detail && el("dd", {}, detail),
    );
  return el("dl", { class: "tiles" }, all.map(tile));
}

// The text of one of a report's totals.
export function total(view, column) {
  return view.total_cells[view.columns.findIndex(({ name }) => name === column)] ?? "-";
}

export function notes(view) {
  return el("p", { class: "notes" }, [`${view.title}.`, ...view.notes].join(" "));
}

export function quiet(message) {
  return el("p", { class: "quiet" }, prose(message));
}

// A message, with its `commands` set as code.
export function prose(message) {
  return message.split("`").map((text, index) => (index % 2 ? el("code", {}, text) : text));
}

export function badge(word) {
  return el("span", { class: "badge", "data-tone": word }, word);
}

export function choices(name, options) {
  const link = ({ label, link: href, chosen }) =>
    el("a", { href, "aria-current": chosen && "true", "data-focus": `${name} ${label}` }, label);
  return el("div", { class: "choices", role: "group", "aria-label": name }, options.map(link));
}

export function downloads(formats, link) {
  const button = ([label, format]) => el("a", { class: "button", href: link(format), download: true }, `↓ ${label}`);
  return el("div", { class: "buttons", role: "group", "aria-label": "Downloads" }, Object.entries(formats).map(button));
}

export function field(label, name, attributes = {}) {
  const defaults = { name, value: asked().get(name), autocomplete: "off", spellcheck: "false", "data-focus": name };
  return el("label", {}, el("span", {}, label), el("input", { ...defaults, ...attributes }));
}

export function form(fields, apply, action = "Apply") {
  const onsubmit = (event) => {
    event.preventDefault();
    apply(Object.fromEntries([...new FormData(event.target)].map(([name, value]) => [name, value.trim()])));
  };
  return el("form", { onsubmit }, fields, el("button", { "data-focus": action }, action));
}

// Redraws, and gives the keyboard's focus back to the element that stands for the one that had it.
export function keepingFocus(redraw) {
  const key = document.activeElement?.dataset.focus;
  redraw();
  if (key) document.querySelector(`[data-focus="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export function clockFormat(timeZone, parts) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone, hourCycle: "h23", ...parts });
  return (time) => format.format(new Date(time));
}
