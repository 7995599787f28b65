// A report as a sortable table, whose teams, tickets, orchestrators and sessions are links.

import { el } from "../assets/dom.js";
import { asked, changed, drillLink, go } from "./address.js";
import { badge, keepingFocus, quiet } from "./parts.js";

const BADGES = ["state", "outcome"];

// A table that is `sortedByServer` keeps its order in the URL, and the order reaches rows that are not shown.
// Any other keeps it in `order`, which a page that redraws the table passes again.
export function table(view, options = {}) {
  const { show, hide = [], meanings = {}, sortedByServer = false, order = {}, linkWindow = {} } = options;
  if (!view.rows.length) return quiet(options.none ?? "No rows in this window.");
  const isShown = ({ name }) => show?.includes(name) ?? !hide.includes(name);
  const columns = view.columns.map((column, index) => ({ ...column, index })).filter(isShown);
  const holder = el("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": view.title });

  const draw = (sort) => {
    const resort = (next) =>
      sortedByServer ? go(changed({ sort: next })) : keepingFocus(() => draw((order.sort = next)));
    const line = (number) =>
      el(
        "tr",
        {},
        columns.map((column) => cell(view, number, column, linkWindow)),
      );
    const totals = columns.map(({ side, index }) => el("td", { class: side }, view.total_cells[index]));
    const head = el(
      "tr",
      {},
      columns.map((column) => header(view, column, meanings[column.name], sort, resort)),
    );
    const body = sorted(view.rows, sortedByServer ? null : sort).map(line);
    const foot = view.total_cells.length > 0 && el("tfoot", {}, el("tr", {}, totals));
    holder.replaceChildren(el("table", {}, el("thead", {}, head), el("tbody", {}, body), foot));
  };
  draw(sortedByServer ? asked().get("sort") : order.sort);

  const [shown, all] = [view.rows.length, view.row_count].map((count) => count.toLocaleString("en-US"));
  return [holder, shown !== all && quiet(`The first ${shown} of ${all} rows. A download or the command line has all.`)];
}

function header(view, { name, heading, side }, meaning, sort, resort) {
  const direction = sort === `${name}:asc` ? "ascending" : sort === `${name}:desc` ? "descending" : null;
  const falls = direction ? direction === "ascending" : side === "right";
  const onclick = () => resort(`${name}:${falls ? "desc" : "asc"}`);
  const button = el(
    "button",
    { type: "button", title: meaning, onclick, "data-focus": `${view.report} ${name}` },
    heading,
  );
  return el("th", { scope: "col", class: side, "aria-sort": direction }, button);
}

function cell(view, number, { name, side, index }, linkWindow) {
  const [row, text] = [view.rows[number], view.cells[number][index]];
  const target = drillLink(name, row[name], row);
  if (!target) return el("td", { class: side }, BADGES.includes(name) && row[name] ? badge(text) : text);
  const link = {
    href: changed(linkWindow, new URLSearchParams(target)),
    "data-focus": `${view.report} ${number} ${name}`,
  };
  return el("td", { class: side }, el("a", link, row[name] === null ? `(no ${name})` : text));
}

// The rows' numbers in the order asked for, with unknown values last.
function sorted(rows, sort) {
  const numbers = [...rows.keys()];
  if (!sort) return numbers;
  const [column, sign] = [sort.replace(/:\w+$/, ""), sort.endsWith(":desc") ? -1 : 1];
  return numbers.sort((first, second) => {
    const [one, other] = [rows[first][column], rows[second][column]];
    if (one === null || other === null) return (one === null) - (other === null);
    return sign * (typeof one === "string" ? one.localeCompare(other, "en", { numeric: true }) : one - other);
  });
}
