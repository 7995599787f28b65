// The window, the zone and the filters. They take what the command line's options take.

import { el } from "../assets/dom.js";
import { asked, changed, go } from "./address.js";
import { choices, field, form } from "./parts.js";

const WINDOWS = { "24h": "24h", "7d": "7d", "30d": "30d", All: null };
const TIMES = "An instant, a date, 2026-W27, 2026-07, 7d or last (week)";
const FILTERS = "DIMENSION=VALUE, such as repo=acme/* or label:env=prod";

export function controls(wanted, zone) {
  if (!wanted.length) return null;
  const params = asked();
  const filters = params.getAll("where").filter(Boolean);
  const fields = [
    wanted.includes("window") && [
      choices(
        "Window",
        Object.entries(WINDOWS).map(([label, since]) => ({
          label,
          link: changed({ since, until: null }),
          chosen: !params.get("until") && (params.get("since") || null) === since,
        })),
      ),
      field("Since", "since", { placeholder: "the start", size: 10, title: TIMES }),
      field("Until", "until", { placeholder: "now", size: 10, title: TIMES }),
    ],
    field("Zone", "tz", { placeholder: zone, size: 12, list: "zones" }),
    el(
      "datalist",
      { id: "zones" },
      ["UTC", ...Intl.supportedValuesOf("timeZone")].map((value) => el("option", { value })),
    ),
    wanted.includes("filters") && field("Filter", "filter", { placeholder: "team=name", size: 13, title: FILTERS }),
  ];
  const apply = ({ filter, ...rest }) => go(changed({ ...rest, where: [...new Set([...filters, filter])] }));
  const chips = wanted.includes("filters") && filters.map((filter) => chip(filter, filters));
  return [form(fields, apply), chips.length > 0 && el("div", { class: "chips" }, chips)];
}

function chip(filter, filters) {
  const href = changed({ where: filters.filter((other) => other !== filter) });
  return el("a", { href, class: "chip", "aria-label": `Remove the filter ${filter}` }, filter, el("span", {}, "×"));
}
