// Axes, and the frame of a small SVG chart.
import { followPointer, hideTooltipOnBlur, isTouch, svg } from "./dom.js";
import { showTooltip, showTooltipAt } from "./dom.js";
import { formatTick } from "./format.js";
/** @import {Fact} from "./dom.js" */

/** @typedef {{element: Element, title: string, facts: Fact[], act?: () => void}} Datum */

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {boolean} isTime
 * @property {(value: number) => number} place From 0 to 1.
 * @property {(most: number) => number[]} ticks
 */

const PLOT_HEIGHT = 200;
const PLOT_MARGIN = { left: 66, right: 12, top: 18, bottom: 36 };

/**
 * The least of 1, 2 and 5 times a power of ten that is no less than `value`.
 * @param {number} value
 */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

/**
 * Round whole numbers between two values.
 * @param {number} low
 * @param {number} high
 * @param {number} most
 */
export function linearTicks(low, high, most) {
  const step = roundUp(Math.max((high - low) / Math.max(most, 1), 1));
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return { step, values: Array.from({ length }, (_, index) => (first + index) * step) };
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} most
 */
function logTicks(low, high, most) {
  const decades = Math.log10(high / low);
  if (decades < 0.8) return linearTicks(low, high, most - 1).values;
  const factors = 3 * decades <= most ? [1, 2, 5] : 2 * decades <= most ? [1, 3] : [1];
  const values = [];
  for (let power = 1; power <= high; power *= 10 ** Math.ceil(decades / most)) {
    values.push(...factors.map((factor) => factor * power));
  }
  return values.filter((value) => value >= low && value <= high);
}

/**
 * @param {string} title
 * @param {number} low
 * @param {number} high
 * @returns {Axis}
 */
export function linearAxis(title, low, high, isTime = false) {
  return {
    title,
    isTime,
    place: (value) => (value - low) / (high - low || 1),
    ticks: (most) => linearTicks(low, high, most).values,
  };
}

/**
 * Has a little room at both ends. Values below 1 are drawn as 1.
 * @param {string} title
 * @param {number[]} values
 * @returns {Axis}
 */
export function logAxis(title, values, isTime = false) {
  const least = Math.max(Math.min(...values), 1);
  const greatest = Math.max(...values, 1);
  const room = Math.max((greatest / least) ** 0.04, 1.1);
  const [low, high] = [least / room, greatest * room];
  return {
    title,
    isTime,
    place: (value) => Math.log(Math.max(value, 1) / low) / Math.log(high / low),
    ticks: (most) => logTicks(low, high, most),
  };
}

/**
 * Logarithmic, and with room below 1, so that one call stands out beside thousands.
 * @param {string} title
 * @param {number} most
 * @returns {Axis}
 */
export function countAxis(title, most) {
  const [low, high] = [0.3, Math.max(most, 2)];
  return {
    title,
    isTime: false,
    place: (value) => Math.log(value / low) / Math.log(high / low),
    ticks: (ticks) => logTicks(1, high, ticks),
  };
}

/**
 * @param {number} x
 * @param {number} y
 * @param {string} anchor
 * @param {string} text
 */
export function svgText(x, y, anchor, text) {
  return svg("text", { x, y, "text-anchor": anchor }, text);
}

export class Plot {
  top = PLOT_MARGIN.top;
  bottom = PLOT_HEIGHT - PLOT_MARGIN.bottom;
  left = PLOT_MARGIN.left;
  /** @type {Datum[]} From left to right. */
  data = [];
  current = -1;

  /**
   * Replaces what `parent` holds.
   * @param {HTMLElement} parent
   * @param {Axis} across
   * @param {Axis} up
   */
  constructor(parent, across, up) {
    this.across = across;
    this.up = up;
    this.right = parent.clientWidth - PLOT_MARGIN.right;
    const label = `${up.title} by ${across.title}`;
    this.picture = svg("svg",
      { height: PLOT_HEIGHT, role: "application", tabindex: 0, "aria-label": label });
    this.listenToPointer();
    this.listenToKeys();
    this.drawAcross();
    this.drawUp();
    parent.replaceChildren(this.picture);
  }

  /** A column may be too thin to hit, so the nearest counts. */
  listenToPointer() {
    let wasCurrent = false;
    followPointer(this.picture, (event) => {
      const distances = this.data.map(({ element }) => {
        const { left, right } = element.getBoundingClientRect();
        return element === event.target ? -1 : Math.abs((left + right) / 2 - event.x);
      });
      const nearest = distances.indexOf(Math.min(...distances));
      wasCurrent = nearest === this.current;
      this.current = nearest;
      if (nearest >= 0) showTooltip(this.data[nearest].title, this.data[nearest].facts, event);
    });
    // The first tap shows the figures, and the second acts.
    this.picture.addEventListener("pointerup", (event) => {
      if (wasCurrent || !isTouch(event)) this.data[this.current]?.act?.();
    });
  }

  listenToKeys() {
    hideTooltipOnBlur(this.picture);
    this.picture.addEventListener("keydown", (event) => {
      const last = this.data.length - 1;
      const { key } = /** @type {KeyboardEvent} */ (event);
      if (key === "Enter") this.data[this.current]?.act?.();
      const wanted =
        { ArrowLeft: this.current - 1, ArrowRight: this.current + 1, Home: 0, End: last }[key];
      if (wanted === undefined || last < 0) return;
      event.preventDefault();
      this.current = Math.max(Math.min(wanted, last), 0);
      const { element, title, facts } = this.data[this.current];
      showTooltipAt(element, title, facts);
    });
  }

  /** @param {number} value */
  x(value) {
    return this.left + this.across.place(value) * (this.right - this.left);
  }

  /** @param {number} value */
  y(value) {
    return this.bottom - this.up.place(value) * (this.bottom - this.top);
  }

  drawAcross() {
    const { left, right, bottom, across } = this;
    for (const value of across.ticks(Math.max((right - left) / 48, 2))) {
      const x = this.x(value);
      this.picture.append(svg("path", { class: "grid", d: `M${x} ${bottom}v4` }),
        svgText(x, bottom + 16, "middle", formatTick(value, across.isTime)));
    }
    this.picture.append(svg("path", { class: "grid", d: `M${left} ${bottom}H${right}` }),
      svgText((left + right) / 2, PLOT_HEIGHT - 5, "middle", across.title));
  }

  drawUp() {
    const { left, right, top, bottom, up } = this;
    for (const value of up.ticks(5)) {
      const y = this.y(value);
      this.picture.append(svg("path", { class: "grid", d: `M${left} ${y}H${right}` }),
        svgText(left - 6, y + 4, "end", formatTick(value, up.isTime)));
    }
    const title = svgText(-(top + bottom) / 2, 10, "middle", up.title);
    title.setAttribute("transform", "rotate(-90)");
    this.picture.append(title);
  }

  /**
   * A column that can be seen however small its value is.
   * @param {number} from
   * @param {number} to
   * @param {number} value
   * @param {string} fill
   */
  addColumn(from, to, value, fill) {
    const room = this.x(to) - this.x(from);
    const width = Math.min(Math.max(room - 1, 2), 56);
    const height = Math.max(this.bottom - this.y(value), value ? 2 : 0);
    const x = this.x(from) + (room - width) / 2;
    return this.picture.appendChild(
      svg("rect", { x, y: this.bottom - height, width, height, fill, rx: 1 }));
  }
}
