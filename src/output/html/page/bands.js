// The timeline's data: for each thread, rows of bars, and stretches of counter readings.
import { FLAG, counters, trace } from "./data.js";
import { atLeast, formatExact, formatMoment, formatShare } from "./format.js";
import { formatTime, formatWhole } from "./format.js";
import { bisect, distanceTo, subtract } from "./intervals.js";
import { phaseLabel } from "./state.js";
/** @import {Figure, PackedBand, PackedCall, PackedMerge, PackedStretch} from "./data.js" */
/** @import {Child, Fact} from "./dom.js" */
/** @import {Interval} from "./intervals.js" */

/** @typedef {Interval & {counts: Figure[]}} Stretch */

/**
 * One call, or several that were merged; then `shares` has each phase's time, the most first.
 * A piece of a merged bar has that as its `whole`, and only the first piece has its `calls`.
 * @typedef {Stretch & {phase: number, calls: number, flags: number, size?: number,
 *   shares?: [phase: number, ns: number][], whole?: Bar}} Bar
 */

/** Bars in order of time. A million of them are numbers until they are asked for. */
export class BarList {
  /** @type {number[]} */
  starts = [];
  /** @type {number[]} */
  ends = [];
  /** @type {(Bar | number)[]} */
  entries = [];
  /** @type {(entry: number, interval: Interval) => Bar} */
  expand = () => { throw new Error("no packed call is expected"); };

  /** @param {Bar[]} bars */
  constructor(bars = []) {
    for (const bar of bars) this.add(bar.start, bar.end, bar);
  }

  /**
   * @param {number} start
   * @param {number} end
   * @param {Bar | number} entry
   */
  add(start, end, entry) {
    this.starts.push(start);
    this.ends.push(end);
    this.entries.push(entry);
  }

  get length() {
    return this.entries.length;
  }

  /** @param {number} index */
  at(index) {
    const entry = this.entries[index];
    return typeof entry === "number"
      ? this.expand(entry, { start: this.starts[index], end: this.ends[index] }) : entry;
  }

  /**
   * The first index of those that touch an interval, and the one after the last.
   * @param {Interval} interval
   */
  range({ start, end }) {
    return [bisect(this.length, (at) => this.ends[at] < start),
      bisect(this.length, (at) => this.starts[at] <= end)];
  }

  /** @param {Interval} interval */
  within(interval) {
    const [first, after] = this.range(interval);
    return Array.from({ length: after - first }, (_, at) => this.at(first + at));
  }

  /**
   * The index of the bar nearest in time. No list is empty.
   * @param {number} time
   */
  nearest(time) {
    const after = Math.min(bisect(this.length, (at) => this.ends[at] <= time), this.length - 1);
    return after && distanceTo(this.at(after - 1), time) < distanceTo(this.at(after), time)
      ? after - 1 : after;
  }
}

/**
 * `fine` has single calls in place of merged ones, as far as the page holds them; `unheld` has
 * the merged bars that are left in it.
 * @typedef {{coarse: BarList, fine: BarList, unheld: Interval[]}} Row
 */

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
    return { start, end, counts, phase: what, calls: 1, flags: first, size: second };
  }
  const shares = what.sort((a, b) => b[1] - a[1]);
  return { start, end, counts, phase: shares[0][0], calls: first, flags: second ?? 0, shares };
}

/**
 * @param {Bar} merged
 * @param {Interval[]} holes
 * @returns {Bar[]}
 */
export function piecesOutside(merged, holes) {
  return subtract(merged, holes).map(({ start, end }, at) =>
    ({ ...merged, start, end, calls: at ? 0 : merged.calls, whole: merged.whole ?? merged }));
}

/**
 * By level; a level with no call is a hole.
 * @param {PackedBand} packed
 * @returns {Row[]}
 */
function unpackRows({ rows, unfinished }) {
  /** @type {Bar[][]} */
  const apart = rows.map(() => []);
  for (const [row, ...call] of unfinished) (apart[row] ??= []).push(...unpack([call], unpackBar));
  const levels = apart.map((own, row) => {
    const others = unpack(rows[row] ?? [], unpackBar);
    const bars = !own.length ? others : others
      .flatMap((bar) => (bar.shares ? piecesOutside(bar, own) : bar)).concat(own)
      .sort((a, b) => a.start - b.start);
    const coarse = new BarList(bars);
    return { coarse, fine: coarse, unheld: bars.filter(({ shares }) => shares) };
  });
  levels.forEach(({ coarse }, row) => coarse.length || delete levels[row]);
  return levels;
}

if (trace.threadNamesRepeat) {
  for (const each of [...trace.bands, ...trace.leftOpen]) each.thread += ` #${each.threadId}`;
}

/** @param {{process: string, thread: string}} names */
export function threadName({ process, thread }) {
  return trace.run.processes === 1 ? thread : `${process} · ${thread}`;
}

// Other tools may not list a process's threads together.
const processes = new Map(trace.bands.map(({ process }, at) => [process, at]));
trace.bands.sort((a, b) => (processes.get(a.process) ?? 0) - (processes.get(b.process) ?? 0) ||
  Number(a.isSpans) - Number(b.isSpans));

/** @param {PackedBand} packed */
function newBand(packed) {
  const { process, isSpans } = packed;
  const thread = isSpans ? "Spans" : packed.thread;
  const isAlone = trace.run.processes === 1;
  return {
    ...packed,
    name: threadName({ process, thread }),
    // For where there is little room: "MPI Rank 3" and "Thread 1" give "3 · Thread 1".
    shortName: isAlone ? thread : `${process.split(" ").at(-1)} · ${thread}`,
    rows: /** @type {Row[]} */ ([]),
    stretches: isSpans ? [] : unpack(packed.stretches, (stretch) => stretch),
  };
}

/** @type {ReturnType<typeof newBand>[]} A process's tracks of spans share one. */
export const bands = [];

/** By the trace's number for a thread or track: its band, and its rows by level. */
export const lanes = new Map(trace.bands.map((packed) => {
  const latest = bands.at(-1);
  if (!latest?.isSpans || latest.process !== packed.process) bands.push(newBand(packed));
  const levels = unpackRows(packed);
  levels.forEach((row) => bands[bands.length - 1].rows.push(row));
  return [packed.number, { band: bands.length - 1, levels }];
}));

/** @param {number} flags */
export function isOpenEnded(flags) {
  const telling = FLAG.unfinished | FLAG.uncounted | FLAG.endKnown;
  return (flags & telling) === (FLAG.unfinished | FLAG.uncounted);
}

/**
 * @param {Bar} bar
 * @param {string} thread
 * @returns {[title: Child, facts: Fact[]]}
 */
export function describeBar(bar, thread) {
  const { start, end, counts, phase, calls, flags, size, shares } = bar.whole ?? bar;
  const span = end - start;
  const [own, ...deltas] = counts;
  const duration = flags & FLAG.unknown ? "unknown"
    : atLeast(formatExact(span - (own ?? 0)), isOpenEnded(flags));
  /** @type {Fact[]} */
  const facts = [
    ["Thread", thread],
    ["Start", formatMoment(start, 1)],
    shares ? ["First start to last stop", formatExact(span)] : ["Duration", duration],
  ];
  if (own) facts.push(["Tracer's buffer flush, not charged", formatExact(own)]);
  if (size !== undefined) facts.push(["Size", formatWhole(size)]);
  deltas.forEach((delta, at) => facts.push([counters[at].name, formatExact(delta, counters[at])]));
  if (deltas.length < counters.length || (!shares && flags & FLAG.sized && size === undefined)) {
    facts.push(["Size and counters", "the page has no room for them"]);
  }
  for (const [part, ns] of shares ?? []) {
    facts.push([phaseLabel(part), `${formatTime(ns)} (${formatShare(ns / (span || 1))})`]);
  }
  const which = shares ? "at least one" : "it";
  if (flags & FLAG.unfinished) facts.push(["Unfinished", `${which} never ended`]);
  if (flags & FLAG.overlaps) facts.push(["Overlap", `${which} outlasted its caller`]);
  if (flags & FLAG.clipped) facts.push(["Clipped", `${which} goes on outside the window`]);
  return [shares ? `${formatWhole(calls)} merged calls` : phaseLabel(phase, true), facts];
}
