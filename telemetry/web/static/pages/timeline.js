// The orchestrators, and a Gantt chart of one's tickets.

import { el } from "../../assets/dom.js";
import { asked, changed, drillLink } from "../address.js";
import { gantt, isSparse } from "../gantt.js";
import { card, choices, notes, quiet } from "../parts.js";
import { table } from "../table.js";

export const timeline = {
  title: (params) => (params.get("orchestrator") ? `Timeline of ${params.get("orchestrator")}` : "Timeline"),
  controls: (params) => (params.get("orchestrator") ? ["window"] : ["window", "filters"]),
  draw(data) {
    if (data.orchestrators) {
      const none = "No orchestrator ran in this window. They come from Catalyst's files.";
      return [card("Choose an orchestrator", null, table(data.orchestrators, { none })), notes(data.orchestrators)];
    }
    const lanes = [...Map.groupBy(data.bars, (bar) => bar.ticket)].map(([key, own]) => ({
      label: el("a", { href: drillLink("ticket", key) }, key),
      bars: own,
    }));
    const axis = asked().get("axis");
    const aligned = axis ? axis === "elapsed" : isSparse(lanes);
    const axes = choices("Axis", [
      { label: "by the clock", link: changed({ axis: "clock" }), chosen: !aligned },
      { label: "from each start", link: changed({ axis: "elapsed" }), chosen: aligned },
    ]);
    return card(
      "Tickets",
      axes,
      lanes.length ? gantt(lanes, data, aligned) : quiet("It ran no ticket in this window."),
    );
  },
};
