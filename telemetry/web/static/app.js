// Shows the page that the URL names, and follows links between pages without reloading.

import { drawCharts } from "../assets/charts.js";
import { el, present } from "../assets/dom.js";
import { asked, fetchPage, go, pageLink } from "./address.js";
import { controls } from "./controls.js";
import { empty } from "./pages/empty.js";
import { fleet } from "./pages/fleet.js";
import { overview } from "./pages/overview.js";
import { reports } from "./pages/reports.js";
import { statement } from "./pages/statement.js";
import { ticket } from "./pages/ticket.js";
import { tickets } from "./pages/tickets.js";
import { timeline } from "./pages/timeline.js";
import { keepingFocus, prose } from "./parts.js";
import { offerThemes } from "./theme.js";

// A page has a `title`, the `controls` that apply to it, and `draw(data, signal)`. The signal says when it is left.
const PAGES = new Map(Object.entries({ overview, fleet, tickets, ticket, timeline, statement, reports }));
const MENU = ["overview", "fleet", "tickets", "timeline", "statement", "reports"];

const main = document.querySelector("main");
let visit = new AbortController();
let shownTitle = null;

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const name = asked().get("page") || "overview";
  main.ariaBusy = "true";
  const data = await fetchPage(name, signal).catch((failure) => ({ failure, remarks: [] }));
  if (signal.aborted) return;

  const page = data.empty ? empty : PAGES.get(name);
  const title = page?.title(asked()) ?? "No such page";
  const remarks = data.remarks.filter((remark) => remark.code !== "empty_store");
  const content = [
    el("div", { class: "heading" }, el("h1", {}, title), controls(page?.controls(asked()) ?? [], data.tz)),
    data.failure && el("p", { class: "remark failure", role: "alert" }, prose(data.failure.message)),
    remarks.map((remark) => el("p", { class: "remark" }, prose(remark.message))),
    !data.failure && page.draw(data, signal),
  ];
  keepingFocus(() => main.replaceChildren(...present(content)));
  showMenu(name === "ticket" ? "tickets" : name);
  drawCharts();
  if (shownTitle !== null && title !== shownTitle) {
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }
  document.title = `${(shownTitle = title)} · telemetry`;
  main.ariaBusy = "false";
}

function showMenu(current) {
  const link = (name) =>
    el("a", { href: pageLink(name), "aria-current": name === current && "page", "data-focus": name }, name);
  keepingFocus(() => document.querySelector("nav").replaceChildren(...MENU.map(link)));
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a")?.getAttribute("href");
  if (!link?.match(/^[?#]/) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (link === "#page") main.focus();
  else go(link);
});
addEventListener("popstate", show);
offerThemes(document.getElementById("theme"));
show();
