// The URL holds all that a page shows, so that any view can be bookmarked or sent to someone.

const SHARED = ["since", "until", "tz", "now", "where"];

export function asked() {
  return new URLSearchParams(location.search);
}

// This page with some parameters changed. A list repeats its parameter, and null removes it.
export function changed(changes, params = asked()) {
  for (const [key, value] of Object.entries(changes)) {
    params.delete(key);
    for (const each of [value].flat()) if (each) params.append(key, each);
  }
  return `?${params}`;
}

// The query string of only these parameters, and further ones.
export function only(keys, more = {}) {
  return changed(more, new URLSearchParams([...asked()].filter(([key]) => keys.includes(key))));
}

// Another page, in the same window and under the same filters.
export function pageLink(page, more = {}) {
  return only(SHARED, { page: page === "overview" ? null : page, ...more });
}

// The current filters, narrowed to these values. An unknown value is written as nothing.
export function narrowed(values) {
  const others = asked()
    .getAll("where")
    .filter((filter) => !Object.hasOwn(values, filter.split("=")[0]));
  return [...others, ...Object.entries(values).map(([dimension, value]) => `${dimension}=${value ?? ""}`)];
}

// Where a click on a dimension's value leads: from a team to its tickets, and from a ticket to its sessions.
export function drillLink(dimension, value, row = {}) {
  if (dimension === "ticket" && value === null && "cost_usd" in row && row.team) {
    const where = narrowed({ team: row.team, ticket: null });
    return pageLink("reports", { report: "spend", by: "session,agent", where });
  }
  if (typeof value !== "string") return null;
  if (dimension === "team" || dimension === "project")
    return pageLink("tickets", { where: narrowed({ [dimension]: value }) });
  if (dimension === "ticket") return pageLink("ticket", { ticket: value });
  if (dimension === "orchestrator") return pageLink("timeline", { orchestrator: value });
  if (dimension !== "session") return null;
  return pageLink("reports", { report: "spend", by: "model,basis", where: `session=${value}` });
}

export function go(link) {
  if (link !== location.search) history.pushState(null, "", link);
  dispatchEvent(new PopStateEvent("popstate"));
}

export function drill(values) {
  const link = Object.entries(values)
    .map(([dimension, value]) => drillLink(dimension, value, values))
    .find(Boolean);
  if (link) go(link);
}

export async function fetchPage(name, signal) {
  // A URL that was opened with a password in it cannot be the base of a request.
  const url = new URL(`api/pages/${encodeURIComponent(name)}${location.search}`, location.origin + location.pathname);
  const reply = await fetch(url, { signal }).catch(() => {
    throw new Error("The server does not answer. Is `telemetry serve` still running?");
  });
  if (reply.ok) return reply.json();
  const failure = await reply.json().catch(() => ({}));
  throw new Error(failure.message ?? `The server failed with status ${reply.status}. Its log says why.`);
}
