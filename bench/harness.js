// Measures contenders side by side. `--quick` takes fewer and shorter rounds, for finding gaps.
import { deepStrictEqual } from "node:assert";

export const isQuick = process.argv.includes("--quick");

const units = { ns: 1e6, us: 1e3, ms: 1, s: 1e-3 };

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * Times functions that do the same work, in interleaved rounds, and prints each one's median beside the first's.
 * Each returns (or resolves to) evidence of its work, which must be equal for all of them.
 *
 * @param {string} title
 * @param {Record<string, () => unknown>} contenders Ours first.
 * @param {object} [options]
 * @param {number} [options.per] How many units of work one call does, such as turns or deltas.
 * @param {keyof typeof units} [options.unit]
 * @param {number} [options.rounds]
 * @param {number} [options.roundMs] How long a contender is called for in a round. It is called at least once.
 * @returns {Promise<Record<string, number>>} Each contender's time for one unit of work.
 */
export async function compare(title, contenders, options = {}) {
  const { per = 1, unit = "us", rounds = isQuick ? 9 : 31, roundMs = isQuick ? 20 : 30 } = options;
  const entries = [];
  let expected;
  for (const [name, work] of Object.entries(contenders)) {
    const returned = work();
    const evidence = await returned;
    if (entries.length === 0) expected = evidence;
    deepStrictEqual(evidence, expected, `${title}: ${name} did not do the same work`);
    entries.push({ name, work, isAsync: typeof returned?.then === "function", calls: 1, samples: [] });
  }

  for (const entry of entries) await warmUp(entry, roundMs);
  for (let round = 0; round < rounds; round++) {
    // Whoever goes next inherits the garbage, so the order turns around.
    for (const entry of round % 2 ? entries.toReversed() : entries) {
      entry.samples.push(((await time(entry)) / entry.calls / per) * units[unit]);
    }
  }
  return report(title, Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)])), unit);
}

/** Gives the engine time to optimise a contender, which large ones need, and finds how many calls fill a round. */
async function warmUp(entry, roundMs) {
  const end = performance.now() + 25 * roundMs;
  while (performance.now() < end) {
    const fitting = Math.round((entry.calls * roundMs) / (await time(entry)));
    entry.calls = Math.max(1, Math.min(fitting, entry.calls * 2));
  }
}

/** Holds each result, so that the engine cannot skip making it. */
export let sink;

async function time({ work, isAsync, calls }) {
  const start = performance.now();
  if (isAsync) for (let call = 0; call < calls; call++) sink = await work();
  else for (let call = 0; call < calls; call++) sink = work();
  return performance.now() - start;
}

/** Gives the values in turn, so that the engine cannot fold one input into the code under test. */
export function rotating(values) {
  let index = 0;
  return () => values[(index = (index + 1) % values.length)];
}

let lastTitle;

/** Prints figures that were measured some other way, such as bytes, each as a multiple of the first. */
export function report(title, figures, unit) {
  const [ours] = Object.values(figures);
  lastTitle = title;
  console.log(`\n${title}`);
  for (const [name, figure] of Object.entries(figures)) {
    console.log(
      `  ${name.padEnd(28)}${format(figure).padStart(10)} ${unit.padEnd(6)}${format(figure / ours).padStart(8)}x`,
    );
  }
  return figures;
}

/** Prints a measured value against its bound, `{ atLeast }` or `{ atMost }`, as a row of the work last reported. */
export function target(label, value, { atLeast = -Infinity, atMost = Infinity }) {
  const isMet = value >= atLeast && value <= atMost;
  const bound = atMost === Infinity ? `at least ${atLeast}` : `at most ${atMost}`;
  console.log(`  ${isMet ? "met" : "MISSED"}: ${label} is ${format(value)} (${bound})`);
  process.send?.({ work: lastTitle, label, value: format(value), bound, isMet });
}

function format(value) {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}
