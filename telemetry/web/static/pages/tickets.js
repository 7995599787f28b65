// Spend by ticket, which adds up to the figure of the team that was clicked.

import { chart } from "../../assets/charts.js";
import { el } from "../../assets/dom.js";
import { drill, go, pageLink } from "../address.js";
import { card, field, form, notes } from "../parts.js";
import { table } from "../table.js";

export const tickets = {
  title: () => "Tickets",
  controls: () => ["window", "filters"],
  draw({ tickets: view }) {
    const open = form(
      field("Ticket", "ticket", { required: true, size: 10 }),
      (key) => go(pageLink("ticket", key)),
      "Open",
    );
    return [
      el(
        "div",
        { class: "columns top-aligned" },
        card(
          "Spend by ticket",
          open,
          table(view, { show: ["ticket", "team", "cost_usd", "total_tokens", "sessions"] }),
        ),
        view.chart && card(view.chart.caption, null, chart(view.chart, { onPick: drill })),
      ),
      notes(view),
    ];
  },
};
