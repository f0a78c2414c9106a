// What the timeline's three canvases share: the visible time, and how it maps to pixels.
import { trace } from "./data.js";
import { formatMoment } from "./format.js";
import { bands } from "./bands.js";
import { linearTicks } from "./plot.js";

/** @typedef {CanvasRenderingContext2D} Pen */

const SHORTEST_VIEW_NS = 10;

const drawnMoments = [
  ...bands.flatMap(({ rows }) =>
    rows.flatMap(({ coarse }) => [coarse.starts[0], coarse.ends[coarse.length - 1]])),
  ...[trace.marks, ...trace.values.map(({ points }) => points)].flat().map(([ns]) => ns),
];

export class View {
  first = drawnMoments.reduce((a, b) => Math.min(a, b));
  last = drawnMoments.reduce((a, b) => Math.max(a, b));
  whole = Math.max(this.last - this.first, SHORTEST_VIEW_NS);
  start = this.first;
  end = this.first + this.whole;
  // In pixels. The names are to the left of `left`.
  left = 0;
  right = 1;
  isNarrow = false;

  /**
   * @param {number} width
   * @param {string[]} names Those that are to fit at the left.
   */
  resize(width, names) {
    const wanted = 6.4 * Math.max(...names.map(({ length }) => length)) + 14;
    this.left = Math.ceil(Math.max(Math.min(wanted, width / 4, 240), 64));
    this.right = width;
    this.isNarrow = wanted > this.left;
  }

  get span() {
    return this.end - this.start;
  }

  get nsPerPixel() {
    return this.span / (this.right - this.left);
  }

  get ticks() {
    return linearTicks(this.start, this.end, (this.right - this.left) / 72);
  }

  /** @param {number} time */
  x(time) {
    return this.left + (time - this.start) / this.nsPerPixel;
  }

  /** @param {number} x */
  time(x) {
    return this.start + (x - this.left) * this.nsPerPixel;
  }

  /**
   * Shows `span` nanoseconds, with `time` at the share `place` of the width.
   * @param {number} time
   * @param {number} span
   */
  show(time, span, place = 0.5) {
    const allowed = Math.min(Math.max(span, SHORTEST_VIEW_NS), this.whole);
    const latest = this.first + this.whole - allowed;
    this.start = Math.min(Math.max(time - place * allowed, this.first), latest);
    this.end = this.start + allowed;
  }

  /** @param {number} factor */
  zoom(factor, around = this.start + this.span / 2) {
    this.show(around, this.span / factor, (around - this.start) / this.span);
  }

  /** @param {number} ns */
  pan(ns) {
    this.show(this.start + ns, this.span, 0);
  }
}

/** @param {string} name */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Wipes a canvas, sized for this screen's pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} height
 */
export function freshPen(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  pen.textBaseline = "middle";
  return pen;
}

/**
 * Draws as much of a text as fits.
 * @param {Pen} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
export function fitText(pen, text, x, y, room) {
  let [shown, length] = [text, text.length];
  while (length > 0 && pen.measureText(shown).width > room) {
    length = Math.min(length - 1, Math.floor((length * room) / pen.measureText(shown).width));
    shown = `${text.slice(0, length)}…`;
  }
  if (length > 0) pen.fillText(shown, x, y);
}

/**
 * @param {Pen} pen
 * @param {View} view
 * @param {number} top
 * @param {number} height
 */
export function drawGrid(pen, view, top, height) {
  pen.fillStyle = themeColour("line");
  for (const time of view.ticks.values) pen.fillRect(Math.floor(view.x(time)), top, 1, height);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {View} view
 */
export function drawRuler(canvas, view) {
  const pen = freshPen(canvas, 24);
  drawGrid(pen, view, 19, 5);
  pen.fillStyle = themeColour("muted");
  pen.fillText("Time", 6, 10);
  const { step, values } = view.ticks;
  let taken = 36;
  for (const time of values) {
    const label = formatMoment(time, step, view.end);
    const { width } = pen.measureText(label);
    const x = Math.min(view.x(time) - width / 2, view.right - width);
    if (x > taken) pen.fillText(label, x, 10);
    taken = x + width + 8;
  }
}
