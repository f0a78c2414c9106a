// The timeline's data: for each thread, rows of bars, and stretches of counter readings.
import { counters, trace } from "./data.js";
import { atLeast, formatMetric, formatMoment, formatShare } from "./format.js";
import { formatTime, formatWhole } from "./format.js";
import { phaseLabel } from "./state.js";
/** @import {Figure, PackedCall, PackedMerge, PackedStretch} from "./data.js" */
/** @import {Child, Fact} from "./dom.js" */

/** @typedef {{start: number, end: number}} Interval */
/** @typedef {Interval & {counts: Figure[]}} Stretch */

/**
 * One call, or several that were merged; then `shares` has each phase's time, the most first.
 * @typedef {Stretch & {phase: number, calls: number, marks: number, size?: number,
 *   shares?: [phase: number, ns: number][]}} Bar
 */

// As ppaml_call_flag in analysis/pass.h.
export const MARK = { unfinished: 2, overlaps: 4, endKnown: 8, uncounted: 16 };

/**
 * @template {PackedCall | PackedMerge | PackedStretch} Packed
 * @template Unpacked
 * @param {Packed[]} list
 * @param {(stretch: Stretch, packed: Packed) => Unpacked} finish
 */
function unpack(list, finish) {
  let end = 0;
  return list.map((packed) => {
    const start = end + packed[0];
    end = start + packed[1];
    return finish({ start, end, counts: packed[2] }, packed);
  });
}

/**
 * @param {Stretch} stretch
 * @param {PackedCall | PackedMerge} packed
 * @returns {Bar}
 */
function unpackBar({ start, end, counts }, [, , , what, first = 0, second]) {
  if (typeof what === "number") {
    return { start, end, counts, phase: what, calls: 1, marks: first, size: second };
  }
  const shares = what.sort((a, b) => b[1] - a[1]);
  return { start, end, counts, phase: shares[0][0], calls: first, marks: second ?? 0, shares };
}

/**
 * For where there is little room: "MPI Rank 3" and "Thread 1" give "3 · Thread 1".
 * @param {{process: string, thread: string}} band
 */
function shortName({ process, thread }) {
  return trace.run.processes > 1 ? `${process.split(" ").at(-1)} · ${thread}` : thread;
}

if (trace.threadNamesRepeat) {
  for (const band of trace.bands) band.thread += ` #${band.threadId}`;
}

// Other tools may not list a process's threads together.
const processes = [...new Set(trace.bands.map(({ process }) => process))];
trace.bands.sort((a, b) => processes.indexOf(a.process) - processes.indexOf(b.process));

export const bands = trace.bands.map((band) => ({
  ...band,
  name: trace.run.processes > 1 ? `${band.process} · ${band.thread}` : band.thread,
  shortName: shortName(band),
  rows: band.rows.map((row) => unpack(row, unpackBar)),
  stretches: unpack(band.stretches, (stretch) => stretch),
}));

/**
 * The index of the first interval that ends at or after `time`.
 * @param {Interval[]} intervals
 * @param {number} time
 */
export function firstAfter(intervals, time) {
  let [low, high] = [0, intervals.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (intervals[middle].end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @template {Interval} T
 * @param {T[]} intervals
 * @param {Interval} view
 */
export function within(intervals, { start, end }) {
  const first = firstAfter(intervals, start);
  let last = first;
  while (last < intervals.length && intervals[last].start <= end) last++;
  return intervals.slice(first, last);
}

/**
 * @param {Interval} interval
 * @param {number} time
 */
export function distanceTo({ start, end }, time) {
  return Math.max(start - time, time - end, 0);
}

/**
 * The index of the bar nearest in time. No row is empty.
 * @param {Bar[]} row
 * @param {number} time
 */
export function nearestBar(row, time) {
  const after = Math.min(firstAfter(row, time), row.length - 1);
  return after && distanceTo(row[after - 1], time) < distanceTo(row[after], time)
    ? after - 1 : after;
}

/**
 * @param {Bar} bar
 * @param {string} thread
 * @returns {[title: Child, facts: Fact[]]}
 */
export function describeBar({ start, end, counts, phase, calls, marks, size, shares }, thread) {
  const span = end - start;
  const [own, ...deltas] = counts;
  const isOpenEnded = (marks & (MARK.uncounted | MARK.endKnown)) === MARK.uncounted;
  /** @type {Fact[]} */
  const facts = [
    ["Thread", thread],
    ["Start", formatMoment(start, span / 100)],
    shares ? ["First start to last stop", formatTime(span)]
      : ["Duration", atLeast(formatTime(span - (own ?? 0)), isOpenEnded)],
  ];
  if (own) facts.push(["Tracer's buffer flush, not charged", formatTime(own)]);
  if (size !== undefined) facts.push(["Size", formatWhole(size)]);
  counters.forEach((metric, at) => facts.push([metric.name, formatMetric(deltas[at], metric)]));
  for (const [part, ns] of shares ?? []) {
    facts.push([phaseLabel(part), `${formatTime(ns)} (${formatShare(ns / (span || 1))})`]);
  }
  const which = shares ? "at least one" : "it";
  if (marks & MARK.unfinished) facts.push(["Unfinished", `${which} was never stopped`]);
  if (marks & MARK.overlaps) facts.push(["Overlap", `${which} outlasted its caller`]);
  return [shares ? `${formatWhole(calls)} merged calls` : phaseLabel(phase), facts];
}
