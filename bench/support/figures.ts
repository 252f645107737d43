/** The value that this share of the samples does not exceed. */
export function quantile(samples, share) {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))];
}

export const median = (samples) => quantile(samples, 0.5);

export const count = (number) => Math.round(number).toLocaleString("en");
export const ms = (value) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
export const mb = (bytes) => `${Math.round(bytes / 2 ** 20)} MB`;

export const spread = (samples) =>
  `median ${ms(median(samples))}, 95th percentile ${ms(quantile(samples, 0.95))}, n = ${samples.length}`;

/** A result that gives one figure as a multiple of another, and holds it to `atMost` if given. */
export function ratio(measure, { of, to, atMost, unit = ms, details = [] }) {
  return {
    measure,
    target: atMost && `at most ${atMost} times`,
    figure: `${(of / to).toFixed(2)} times (${unit(of)} against ${unit(to)})`,
    met: of / to <= atMost,
    details,
  };
}
