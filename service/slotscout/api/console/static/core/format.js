// Numbers and times as text.

const LOCALE = "en-US";
const TIME_UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["min", 60],
];

export function formatNumber(value) {
  return value.toLocaleString(LOCALE, { maximumFractionDigits: 1 });
}

/** Return a number with its noun, such as "1 span" or "1,200 spans". */
export function formatCount(count, noun) {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatPercent(fraction, digitCount = 0) {
  return fraction === null || fraction === undefined ? "–" : `${(100 * fraction).toFixed(digitCount)}%`;
}

/** Return `numerator / denominator`, or 0 if there is nothing to divide. */
export function divide(numerator, denominator) {
  return denominator ? numerator / denominator : 0;
}

/** Return an ISO timestamp in the browser's time zone. */
export function formatTime(timestamp) {
  return new Date(timestamp).toLocaleString(LOCALE, { dateStyle: "medium", timeStyle: "short" });
}

export function formatAge(timestamp) {
  const ageS = (Date.now() - new Date(timestamp)) / 1000;
  const [unit, unitS] = TIME_UNITS.find(([, seconds]) => ageS >= seconds) ?? [];
  return unit ? `${Math.floor(ageS / unitS)} ${unit} ago` : "just now";
}
