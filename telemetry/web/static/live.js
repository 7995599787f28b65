// The newest records, kept current from /events.

import { el } from "../assets/dom.js";
import { drillLink, only } from "./address.js";
import { badge, card, clockFormat } from "./parts.js";

const KEPT = 100;

export function liveRecords({ records, position, tz }, signal, onNews) {
  const format = clockFormat(tz, {
    day: "numeric",
    month: "short",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
  });
  const list = el(
    "tbody",
    {},
    records.map((record) => line(record, format)),
  );
  const status = el("span", { role: "status" }, badge("connecting"));
  let waiting = [];

  // An ingest of old files sends thousands at once, of which only the last are worth drawing.
  const flush = () => {
    list.prepend(
      ...waiting
        .slice(-KEPT)
        .reverse()
        .map((text) => line(JSON.parse(text), format, "fresh")),
    );
    waiting = [];
    while (list.children.length > KEPT) list.lastChild.remove();
    onNews();
  };
  const stream = new EventSource(`events${only(["where"], { after: position })}`);
  stream.onmessage = ({ data }) => waiting.push(data) === 1 && setTimeout(flush, 20);
  stream.onopen = () => status.replaceChildren(badge("live"));
  stream.onerror = () => status.replaceChildren(badge("offline"));
  signal.addEventListener("abort", () => stream.close());

  const head = el(
    "tr",
    {},
    ["time", "record", "ticket", "source"].map((name) => el("th", { class: "left", scope: "col" }, name)),
  );
  const region = { class: "scroll records", tabindex: 0, role: "region", "aria-label": "Live events" };
  return card("Live events", status, el("div", region, el("table", {}, el("thead", {}, head), list)));
}

function line({ occurred_at: time, name, model, ticket, source }, format, look) {
  return el(
    "tr",
    { class: look },
    el("td", { class: "quiet" }, time ? format(time) : "-"),
    el("td", {}, name ?? "-", model && el("span", { class: "quiet" }, ` ${model}`)),
    el("td", {}, ticket && el("a", { href: drillLink("ticket", ticket) }, ticket)),
    el("td", { class: "quiet" }, source),
  );
}
