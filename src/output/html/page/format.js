// Numbers in words and units.
/** @import {Figure, Metric} from "./data.js" */

const ABSENT = "–";
const TIME_UNITS = ["ns", "µs", "ms", "s"];
const COUNT_UNITS = ["", "k", "M", "G", "T", "P"];
const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/**
 * The power of 1000 in which a value reads best.
 * @param {number} value
 * @param {string[]} units
 */
function unitFor(value, units) {
  let power = 0;
  while (power < units.length - 1 && value >= 999.5 * 1000 ** power) power++;
  return { size: 1000 ** power, name: units[power] };
}

/** @param {number} value */
function threeDigits(value) {
  if (value >= 99.95 || value === 0) return formatWhole(value);
  return value.toPrecision(3);
}

/** @param {Figure} value */
export function formatWhole(value) {
  return value === null ? ABSENT : wholeNumbers.format(value);
}

/** @param {Figure} ns */
export function formatTime(ns) {
  if (ns === null) return ABSENT;
  const { size, name } = unitFor(ns, TIME_UNITS);
  return `${size === 1 && Number.isInteger(ns) ? ns : threeDigits(ns / size)} ${name}`;
}

/** @param {Figure} count */
export function formatCount(count) {
  if (count === null || (count < 1e5 && Number.isInteger(count))) return formatWhole(count);
  const { size, name } = unitFor(count, COUNT_UNITS);
  return `${threeDigits(count / size)} ${name}`.trim();
}

/**
 * @param {Figure} value
 * @param {Metric} metric
 */
export function formatMetric(value, metric) {
  return metric.isTime ? formatTime(value) : formatCount(value);
}

/**
 * For tooltips: every digit.
 * @param {Figure} value
 */
export function formatExact(value, { isTime } = { isTime: true }) {
  if (value === null || !isTime) return formatWhole(value);
  return value < 999.5 ? formatTime(value) : `${formatTime(value)} (${formatWhole(value)} ns)`;
}

/**
 * @param {string} figure
 * @param {boolean} isLowerBound
 */
export function atLeast(figure, isLowerBound) {
  return isLowerBound && figure !== formatWhole(null) ? `at least ${figure}` : figure;
}

/** @param {Figure} ratio */
export function formatRatio(ratio) {
  return ratio === null ? ABSENT : threeDigits(ratio);
}

/** @param {Figure} share */
export function formatShare(share) {
  if (share === null) return ABSENT;
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

/**
 * A round number on an axis, without trailing zeros.
 * @param {number} value
 * @param {boolean} isTime
 */
export function formatTick(value, isTime) {
  if (value === 0) return "0";
  const { size, name } = unitFor(value, isTime ? TIME_UNITS : COUNT_UNITS);
  return `${Number((value / size).toPrecision(4))} ${name}`.trim();
}

/**
 * A moment, with the digits that tell it from one `step` later.
 * @param {number} ns
 * @param {number} step
 * @param {number} latest Sets the unit, so that an axis has only one.
 */
export function formatMoment(ns, step, latest = ns) {
  const { size, name } = unitFor(Math.abs(latest), TIME_UNITS);
  const digits = Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9);
  return `${(ns / size).toFixed(Math.max(digits, 0))} ${name}`;
}

/**
 * @param {number} count
 * @param {string} one
 */
export function plural(count, one, many = `${one}s`) {
  return `${formatWhole(count)} ${count === 1 ? one : many}`;
}

/**
 * A command line for the same trace.
 * @param {string} command
 * @param {string} path
 * @param {string} options
 */
export function commandLine(command, path, options) {
  const word = /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  return `ppaml-trace ${command} ${path.startsWith("-") ? "./" : ""}${word} ${options}`;
}
