// Lists of intervals of time, in order and without overlap.

/** @typedef {{start: number, end: number}} Interval */

/**
 * The first index below `length` that is not early, or `length`.
 * @param {number} length
 * @param {(index: number) => boolean} isEarly
 */
export function bisect(length, isEarly) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isEarly(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Those that touch an interval.
 * @template {Interval} T
 * @param {T[]} intervals
 * @param {Interval} interval
 */
export function within(intervals, { start, end }) {
  return intervals.slice(bisect(intervals.length, (at) => intervals[at].end < start),
    bisect(intervals.length, (at) => intervals[at].start <= end));
}

/**
 * What is left of an interval outside the others.
 * @param {Interval} interval
 * @param {Interval[]} others
 */
export function subtract(interval, others) {
  const holes = within(others, interval);
  if (!holes.length) return [interval];
  const ends = [...holes.map(({ start }) => start), interval.end];
  return ends.map((end, at) => ({ start: at ? holes[at - 1].end : interval.start, end }))
    .filter(({ start, end }) => start < end);
}

/**
 * @param {Interval} interval
 * @param {number} time
 */
export function distanceTo({ start, end }, time) {
  return Math.max(start - time, time - end, 0);
}
