// Unpacks the single calls behind the merged bars, as singles.c and packed.c wrote them.
//
// `trace.singles` is base64 of zlib of chunks. Numbers are LEB128. A chunk has its thread, serial,
// calls, own calls, first and last moment, the lengths of three columns, and those. For each call:
//   kinds:  4 * row + 2 * hasMore + follows; with more, its flags and the tracer's own time
//   phases: its phase, by `trace.listedAs`
//   times:  from the previous call's end to its start if it follows, else to its end; its span
// Calls past a chunk's own end later. `trace.singlesCounts` has a length and a column for
// each of the first chunks, with each call's size, if it has one, and its counts.
// Figures are zigzag plus 1, and 0 is absent.
import { BarList, lanes, piecesOutside } from "./bands.js";
import { FLAG, counters, trace } from "./data.js";
import { within } from "./intervals.js";
/** @import {Bar, Row} from "./bands.js" */
/** @import {Interval} from "./intervals.js" */

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  number() {
    let value = 0;
    let weight = 1;
    for (; this.bytes[this.at] > 127; weight *= 128) {
      value += (this.bytes[this.at++] - 128) * weight;
    }
    return value + this.bytes[this.at++] * weight;
  }

  signed(zigzag = this.number()) {
    return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
  }

  figure() {
    const code = this.number();
    return code ? this.signed(code - 1) : null;
  }

  /** @param {number} length */
  part(length) {
    this.at += length;
    return new Reader(this.bytes, this.at - length);
  }

  get isDone() {
    return this.at >= this.bytes.length;
  }
}

/** @param {string} base64 */
async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Reader(new Uint8Array(await new Response(stream).arrayBuffer()));
}

/**
 * @param {Reader} shapes
 * @param {Reader} counts
 */
function readChunk(shapes, counts) {
  const [thread, serial, calls, ownCalls, start, end, ...lengths] =
    Array.from({ length: 9 }, () => shapes.number());
  const [kinds, phases, times] = lengths.map((length) => shapes.part(length));
  return { thread, serial, calls, ownCalls, start, end, kinds, phases, times,
    counts: counts.isDone ? null : counts.part(counts.number()) };
}

/** @typedef {ReturnType<typeof readChunk>} Chunk */

/** All that a call has beside its times, by its number. */
class CallStore {
  listedAs = new Map(trace.listedAs);

  /**
   * @param {number} calls
   * @param {Uint8Array} countBytes
   */
  constructor(calls, countBytes) {
    this.countBytes = countBytes;
    this.phases = new Int32Array(calls);
    this.flags = new Uint16Array(calls);
    this.ownTimes = new Float64Array(calls);
    this.countsAt = new Int32Array(calls);
    this.length = 0;
  }

  /**
   * @param {Chunk} chunk
   * @param {boolean} hasMore
   */
  read({ kinds, phases, counts }, hasMore) {
    const call = this.length++;
    this.flags[call] = hasMore ? kinds.number() : 0;
    this.ownTimes[call] = hasMore ? kinds.figure() ?? 0 : 0;
    this.phases[call] = this.listedAs.get(phases.number()) ?? -1;
    this.countsAt[call] = counts?.at ?? -1;
    if (this.flags[call] & FLAG.sized) counts?.number();
    for (let left = counters.length; left; left--) counts?.number();
    return call;
  }

  /**
   * @param {number} call
   * @param {Interval} interval
   * @returns {Bar}
   */
  bar(call, { start, end }) {
    const reader = new Reader(this.countBytes, this.countsAt[call]);
    const flags = this.flags[call];
    const size = reader.at >= 0 && flags & FLAG.sized ? reader.number() : undefined;
    const deltas = reader.at < 0 ? [] : counters.map(() => reader.figure());
    const counts = [this.ownTimes[call], ...deltas];
    return { start, end, counts, phase: this.phases[call], calls: 1, flags, size };
  }
}

/**
 * @param {Chunk} chunk
 * @param {CallStore} store
 * @param {BarList[]} lists By level.
 * @param {boolean} nextIsHeld It has the calls that end later too.
 */
function unpackChunk(chunk, store, lists, nextIsHeld) {
  const { kinds, times } = chunk;
  for (let left = nextIsHeld ? chunk.ownCalls : chunk.calls, end = chunk.start; left; left--) {
    const kind = kinds.number();
    const call = store.read(chunk, (kind & 2) !== 0);
    const step = kind & 1 ? times.number() : times.signed();
    const span = times.number();
    end += kind & 1 ? step + span : step;
    const list = (lists[kind >> 2] ??= new BarList());
    const isKnown = span && list.ends.at(-1) === end && list.starts.at(-1) === end - span;
    if (!isKnown) list.add(end - span, end, call);
  }
}

/**
 * Sets a row's fine bars: the singles, and what else the coarse ones have.
 * @param {Row} row
 * @param {BarList} singles
 * @param {Interval[]} held
 */
function refine(row, singles, held) {
  const others = /** @type {Bar[]} */ (row.coarse.entries).flatMap((bar) => {
    if (!bar.shares) {
      const [first, after] = singles.range(bar);
      return singles.starts.slice(first, after).includes(bar.start) ? [] : [bar];
    }
    const edges = within(held, bar).flatMap(({ start, end }) => [start, end]);
    const crossing = edges.flatMap((time) => singles.within({ start: time, end: time }));
    return piecesOutside(bar, held).flatMap((piece) => piecesOutside(piece, crossing));
  });
  row.unheld = others.filter(({ shares }) => shares);
  row.fine = new BarList();
  row.fine.expand = singles.expand;
  let next = 0;
  for (const bar of [...others, null]) {
    for (; next < singles.length && singles.starts[next] < (bar?.start ?? Infinity); next++) {
      row.fine.add(singles.starts[next], singles.ends[next], singles.entries[next]);
    }
    if (bar) row.fine.add(bar.start, bar.end, bar);
  }
}

/**
 * @param {Chunk[]} chunks Of one thread, in order.
 * @param {CallStore} store
 */
function unpackLane(chunks, store) {
  /** @type {BarList[]} */
  const lists = [];
  /** @type {Interval[]} */
  const held = [];
  chunks.forEach((chunk, at) => {
    unpackChunk(chunk, store, lists, chunks[at + 1]?.serial === chunk.serial + 1);
    if (chunks[at - 1]?.serial === chunk.serial - 1) held[held.length - 1].end = chunk.end;
    else held.push({ start: chunk.start, end: chunk.end });
  });
  lanes.get(chunks[0].thread)?.levels.forEach((row, level) => {
    const singles = lists[level] ?? new BarList();
    singles.expand = (call, interval) => store.bar(call, interval);
    refine(row, singles, held);
  });
}

async function unpackSingles() {
  const [shapes, counts] = await Promise.all([trace.singles, trace.singlesCounts].map(inflate));
  /** @type {Map<number, Chunk[]>} */
  const byThread = new Map();
  let calls = 0;
  while (!shapes.isDone) {
    const chunk = readChunk(shapes, counts);
    calls += chunk.calls;
    if (!byThread.get(chunk.thread)?.push(chunk)) byThread.set(chunk.thread, [chunk]);
  }
  const store = new CallStore(calls, counts.bytes);
  for (const chunks of byThread.values()) {
    unpackLane(chunks.sort((a, b) => a.serial - b.serial), store);
  }
}

// The second frame begins once the first is painted, which need not wait for the singles.
// Tests and the benchmark wait for these marks.
export const unpacked = new Promise((resolve) => {
  requestAnimationFrame(() => requestAnimationFrame(() => resolve(performance.mark("drawn"))));
}).then(unpackSingles).then(() => performance.mark("unpacked"));
