// The program's marks on the ruler, and its values beneath the bands.
import { drawGrid, fitText, freshPen, themeColour } from "./canvas.js";
import { trace } from "./data.js";
import { find, findAs, followPointer, hideTooltip, showTooltip } from "./dom.js";
import { formatMoment, formatWhole, plural } from "./format.js";
import { bisect } from "./intervals.js";
/** @import {Pen, View} from "./canvas.js" */
/** @import {Reading} from "./data.js" */
/** @import {Fact} from "./dom.js" */

const VALUE_HEIGHT = 80;
const VALUE_HEADING = 28;
const MARK_REACH = 6; // pixels
const MOST_MARKS_NAMED = 8;

/** @param {number} value */
function briefly(value) {
  const size = Math.abs(value);
  return size && (size < 1e-3 || size >= 1e5) ? value.toExponential(1) : `${+value.toPrecision(3)}`;
}

export class MomentPanel {
  marks = findAs("#marks", HTMLCanvasElement);
  values = findAs("#values", HTMLCanvasElement);

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    trace.marks.sort((a, b) => a[0] - b[0]);
    this.marks.hidden = !trace.marks.length;
    find("#value-panel").hidden = !trace.values.length;
    followPointer(this.marks, (event) => this.describeMarks(event));
    followPointer(this.values, (event) => this.describeValue(event));
  }

  draw() {
    if (trace.marks.length) this.drawMarks(freshPen(this.marks, 18));
    if (!trace.values.length) return;
    const pen = freshPen(this.values, trace.values.length * VALUE_HEIGHT + 6);
    for (const { name, points } of trace.values) {
      this.drawValue(pen, name, points);
      pen.translate(0, VALUE_HEIGHT);
    }
  }

  /** @param {Pen} pen */
  drawMarks(pen) {
    const { view } = this;
    const shown = trace.marks.filter(([ns]) => ns >= view.start && ns <= view.end);
    pen.fillStyle = themeColour("muted");
    pen.fillText("Marks", 6, 9);
    pen.fillStyle = themeColour("accent");
    shown.forEach(([ns, text], at) => {
      const x = Math.min(view.x(ns), view.right - 1);
      pen.fill(new Path2D(`M${x - 4} 8h8l-4 10z`));
      fitText(pen, text, x + 6, 9, Math.min(view.x(shown[at + 1]?.[0] ?? view.end) - x - 12, 240));
    });
  }

  /**
   * @param {Pen} pen
   * @param {string} name
   * @param {Reading[]} points
   */
  drawValue(pen, name, points) {
    const { view } = this;
    const shown = points.filter(([ns]) => ns >= view.start && ns <= view.end);
    const low = Math.min(...shown.map(([, least]) => least));
    const high = Math.max(...shown.map(([, , greatest]) => greatest));
    // A residual falls through many decades.
    const isLog = low > 0 && high / low > 1000;
    const scale = isLog ? Math.log : (/** @type {number} */ value) => value / 2;
    const height = VALUE_HEIGHT - VALUE_HEADING;
    const y = (/** @type {number} */ value) => VALUE_HEIGHT -
      height * (high > low ? (scale(value) - scale(low)) / (scale(high) - scale(low)) : 0.5);
    drawGrid(pen, view, VALUE_HEADING, height);
    pen.fillStyle = themeColour("text");
    const remark = !shown.length ? ": no reading here" : isLog ? " (log scale)" : "";
    fitText(pen, name + remark, view.left, VALUE_HEADING - 11, view.right - view.left);
    if (!shown.length) return;
    pen.fillStyle = themeColour("muted");
    pen.textAlign = "right";
    for (const value of new Set([low, high])) pen.fillText(briefly(value), view.left - 6, y(value));
    pen.textAlign = "left";
    pen.fillStyle = themeColour("accent");
    for (const [ns, least, greatest] of shown) {
      pen.fillRect(view.x(ns) - 1.5, y(greatest) - 1.5, 3, y(least) - y(greatest) + 3);
    }
  }

  /** @param {PointerEvent} event */
  describeMarks(event) {
    const near =
      trace.marks.filter(([ns]) => Math.abs(this.view.x(ns) - event.offsetX) < MARK_REACH);
    if (!near.length) return hideTooltip();
    showTooltip(plural(near.length, "mark"), near.slice(0, MOST_MARKS_NAMED).map(
      ([ns, text, process]) =>
        [formatMoment(ns, 1) + (trace.run.processes > 1 ? `, ${process}` : ""), text]), event);
  }

  /** @param {PointerEvent} event */
  describeValue(event) {
    const { name, points = [] } = trace.values[Math.floor(event.offsetY / VALUE_HEIGHT)] ?? {};
    const time = this.view.time(event.offsetX);
    const after = bisect(points.length, (at) => points[at][0] < time);
    const [nearest] = points.slice(Math.max(after - 1, 0), after + 1)
      .sort((a, b) => Math.abs(a[0] - time) - Math.abs(b[0] - time));
    if (!nearest) return hideTooltip();
    const [ns, least, greatest, readings] = nearest;
    /** @type {Fact[]} */
    const facts = readings === 1 ? [["At", formatMoment(ns, 1)], ["Value", `${least}`]] : [
      ["Readings", formatWhole(readings)], ["First at", formatMoment(ns, 1)],
      ["Least", `${least}`], ["Greatest", `${greatest}`]];
    showTooltip(name, facts, event);
  }
}
