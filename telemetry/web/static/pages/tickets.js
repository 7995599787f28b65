// Spend by ticket, which adds up to the figure of the team that was clicked.

import { chart } from "../../assets/charts.js";
import { drill, go, pageLink } from "../address.js";
import { card, field, form, notes } from "../parts.js";
import { table } from "../table.js";

export const tickets = {
  title: () => "Tickets",
  controls: () => ["window", "filters"],
  draw({ tickets: view }) {
    const open = form(field("Ticket", "ticket", { required: true, size: 10 }), (key) => go(pageLink("ticket", key)), "Open");
    return [
      view.chart && card(view.chart.caption, null, chart(view.chart, { onPick: drill })),
      card("Spend by ticket", open, table(view)),
      notes(view),
    ];
  },
};
