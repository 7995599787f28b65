// Labels for the marks of an axis. The figures themselves arrive as text, worded as the command line words them.

const SPANS = [
  ["d", 86400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
];
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

export const ROUND_SECONDS = [1, 10, 60, 600, 3600, 6 * 3600, 86400, 7 * 86400, 30 * 86400, 365 * 86400];

export function tick(unit, value) {
  if (unit === "usd") return `${value < 0 ? "-" : ""}$${compact.format(Math.abs(value)).replace(/\.\d$/, "$&0")}`;
  if (unit === "share") return `${compact.format(value * 100)}%`;
  if (unit !== "seconds") return compact.format(value);
  const [suffix, seconds] = SPANS.find(([, length]) => Math.abs(value) >= length) ?? SPANS.at(-1);
  return compact.format(value / seconds) + suffix;
}

// A step that cuts a length of time into at most `most` round parts.
export function roundStep(seconds, most) {
  const minutes = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((count) => count * 60);
  const steps = [1, 5, 15, 30, ...minutes];
  return steps.find((step) => seconds / step <= most) ?? Math.ceil(seconds / most / 86400) * 86400;
}
