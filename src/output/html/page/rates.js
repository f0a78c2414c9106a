// Counter rates beneath the bands, on the same time axis.
import { drawGrid, fitText, freshPen, themeColour } from "./canvas.js";
import { counters } from "./data.js";
import { find, findAs, followPointer, hideTooltip, html, showTooltip } from "./dom.js";
import { formatCount, formatMoment, formatTick, plural } from "./format.js";
import { bands } from "./bands.js";
import { within } from "./intervals.js";
/** @import {Pen, View} from "./canvas.js" */
/** @import {Metric} from "./data.js" */
/** @import {Stretch} from "./bands.js" */

const STRIP_HEIGHT = 80;
const STRIP_HEADING = 28;

/**
 * The mean rate a second in each column of pixels, summed over the threads; NaN where no thread
 * has readings. A time counter's is in seconds.
 * @param {Stretch[][]} threads
 * @param {number} counter
 * @param {View} view
 */
function columnRates(threads, counter, view) {
  const rates = new Float64Array(Math.floor(view.right - view.left)).fill(NaN);
  const perSecond = counters[counter].isTime ? 1 : 1e9;
  for (const { start, end, counts } of threads.flatMap((stretches) => within(stretches, view))) {
    const count = counts[counter];
    if (count === null || end === start) continue;
    const left = Math.max(view.x(start) - view.left, 0);
    const right = Math.min(view.x(end) - view.left, rates.length);
    for (let column = Math.floor(left); column < right; column++) {
      const covered = Math.min(right, column + 1) - Math.max(left, column);
      rates[column] = (rates[column] || 0) + (covered * perSecond * count) / (end - start);
    }
  }
  return rates;
}

/**
 * @param {number} rate
 * @param {Metric} metric
 */
function formatRate(rate, metric) {
  if (Number.isNaN(rate)) return "not measured";
  return metric.isTime ? `${rate.toFixed(2)} s/s` : `${formatCount(rate)}/s`;
}

/**
 * A number of one digit. A busy thread reads a little above 1 s/s, which should not give 2.
 * @param {number} peak
 */
function scaleTop(peak) {
  const power = 10 ** Math.floor(Math.log10(peak));
  return peak ? power * Math.ceil(peak / power / 1.02) : 1;
}

export class RatePanel {
  canvas = findAs("#rates", HTMLCanvasElement);
  choice = findAs("#rate-band", HTMLSelectElement);
  /** @type {Float64Array[]} */
  rates = [];

  /**
   * @param {View} view
   * @param {() => void} onChoice
   */
  constructor(view, onChoice) {
    this.view = view;
    find("#rate-panel").hidden = !counters.length;
    this.choice.hidden = bands.length === 1;
    this.choice.append(html("option", {}, `Sum of ${plural(bands.length, "band")}`),
      ...bands.map(({ name }) => html("option", {}, name)));
    this.choice.addEventListener("change", onChoice);
    followPointer(this.canvas, (event) => this.describe(event));
  }

  /** -1 is all of them. */
  get band() {
    return this.choice.selectedIndex - 1;
  }

  /** @param {number} band */
  toggleBand(band) {
    this.choice.selectedIndex = band === this.band || bands.length === 1 ? 0 : band + 1;
  }

  get threads() {
    return (this.band < 0 ? bands : [bands[this.band]]).map((band) => band.stretches);
  }

  draw() {
    if (!counters.length) return;
    this.rates = counters.map((_, counter) => columnRates(this.threads, counter, this.view));
    const pen = freshPen(this.canvas, counters.length * STRIP_HEIGHT + 6);
    counters.forEach((metric, counter) => {
      this.drawStrip(pen, metric, this.rates[counter]);
      pen.translate(0, STRIP_HEIGHT);
    });
  }

  /**
   * @param {Pen} pen
   * @param {Metric} metric
   * @param {Float64Array} rates
   */
  drawStrip(pen, metric, rates) {
    const { left, right } = this.view;
    const height = STRIP_HEIGHT - STRIP_HEADING;
    const peak = rates.reduce((most, rate) => (rate > most ? rate : most), 0);
    const top = scaleTop(peak);
    drawGrid(pen, this.view, STRIP_HEADING, height);
    pen.fillRect(left, STRIP_HEADING, right - left, 1);
    pen.fillRect(left, STRIP_HEIGHT, right - left, 1);

    pen.fillStyle = themeColour("text");
    const absent = rates.every(Number.isNaN) ? ": not measured here" : "";
    fitText(pen, metric.name + absent, left, STRIP_HEADING - 9, right - left);
    pen.fillStyle = themeColour("muted");
    pen.textAlign = "right";
    pen.fillText(formatTick(top, false) + (metric.isTime ? " s/s" : "/s"), left - 6, STRIP_HEADING);
    pen.fillText("0", left - 6, STRIP_HEIGHT);
    pen.textAlign = "left";

    pen.fillStyle = themeColour("rate");
    rates.forEach((rate, column) => {
      if (rate >= 0) pen.fillRect(left + column, STRIP_HEIGHT + 1, 1, -1 - (height * rate) / top);
    });
  }

  /** @param {PointerEvent} event */
  describe(event) {
    const { view } = this;
    const column = Math.floor(event.offsetX - view.left);
    if (!(column in this.rates[0])) return hideTooltip();
    // Counters are read only at starts and stops, so a rate is the mean between two of those.
    const pixel = { start: view.time(view.left + column), end: view.time(view.left + column + 1) };
    const { start, end } = this.threads.flatMap((stretches) => within(stretches, pixel)).reduce(
      (a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) }), pixel);
    const [from, to] = [start, end].map((ns) => formatMoment(ns, (end - start) / 100, end));
    showTooltip(`Mean from ${from} to ${to}`,
      counters.map((metric, at) => [metric.name, formatRate(this.rates[at][column], metric)]),
      event);
  }
}
