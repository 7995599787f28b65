// A week's or a month's statement, with its downloads.

import { el } from "../../assets/dom.js";
import { changed, go, only } from "../address.js";
import { badge, card, choices, downloads, field, form, notes } from "../parts.js";
import { table } from "../table.js";

const FORMATS = { CSV: "csv", Excel: "xlsx", FOCUS: "focus", JSON: "json" };

export const statement = {
  title: () => "Statement",
  controls: () => ["zone"],
  draw({ statement: view, unit, previous, next }) {
    const { period, status, detail } = view.params;
    const show = (kind, name) => changed({ week: null, month: null, [kind]: name });
    const file = (format) =>
      `api/statement${only(["tz", "now", "detail", "invoice_total"], { [unit]: period, format })}`;
    const invoice = field("Invoice total, USD", "invoice_total", { size: 9, inputmode: "decimal" });
    const hide = view.rows.some((row) => row.corrects_period) ? [] : ["kind", "corrects_period"];
    const rows = table(view, {
      hide,
      none: `Nothing was spent in this ${unit}.`,
      linkWindow: { since: period, until: period },
    });
    return [
      el(
        "div",
        { class: "buttons" },
        choices(
          "Length",
          ["week", "month"].map((label) => ({ label, link: show(label, "this"), chosen: label === unit })),
        ),
        choices("Period", [
          { label: "← Earlier", link: show(unit, previous) },
          { label: "Later →", link: show(unit, next) },
        ]),
        choices("Rows", [
          { label: "by project", link: changed({ detail: null }), chosen: !detail },
          { label: "by ticket and model", link: changed({ detail: "true" }), chosen: detail },
        ]),
        form(invoice, (values) => go(changed(values)), "Share out"),
      ),
      card([period, " ", badge(status)], downloads(FORMATS, file), rows),
      notes(view),
    ];
  },
};
