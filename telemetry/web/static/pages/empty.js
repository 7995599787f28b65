// What every page shows until the store holds something.

import { el } from "../../assets/dom.js";
import { fetchPage, go } from "../address.js";
import { card, quiet } from "../parts.js";

const RETRY_MS = 2000;

export const empty = {
  title: () => "Nothing here yet",
  controls: () => [],
  draw(_, signal) {
    const look = () =>
      fetchPage("reports", signal).then(
        (data) => data.empty || go(location.search || "?"),
        () => {},
      );
    const timer = setInterval(look, RETRY_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    const variables = [
      "CLAUDE_CODE_ENABLE_TELEMETRY=1",
      "OTEL_LOGS_EXPORTER=otlp",
      "OTEL_METRICS_EXPORTER=otlp",
      "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf",
      `OTEL_EXPORTER_OTLP_ENDPOINT=${location.origin}`,
    ];
    return [
      quiet("The store is empty. Feed it in one of these ways, and this page fills in by itself."),
      way(
        "Read your agents' files",
        "Claude Code, Codex, Catalyst and Castellan, from their usual places. Give it the same `--db` as this server.",
        "telemetry ingest --watch",
      ),
      way(
        "Send OpenTelemetry here",
        "Set these where Claude Code runs.",
        variables.map((each) => `export ${each}`).join("\n"),
      ),
      way(
        "Look at an invented fleet",
        "It has a store of its own. Start `telemetry serve` with the `--db` and `--config` that it prints.",
        "telemetry demo",
      ),
    ];
  },
};

function way(title, explanation, commands) {
  return card(title, null, quiet(explanation), el("pre", { tabindex: 0 }, commands));
}
