// The flame graph: callers above, a frame as wide as its inclusive cost.
import { phaseName, trace } from "./data.js";
import { addTooltip, find, findAs, hideTooltip, html, svg } from "./dom.js";
import { atLeast, formatMetric, formatShare, formatTick, formatWhole, plural } from "./format.js";
import { linearTicks, svgText } from "./plot.js";
import { choosePhase, matchesSearch, onChange, phaseColour, phaseLabel } from "./state.js";
/** @import {Figure} from "./data.js" */
/** @import {Fact} from "./dom.js" */

/**
 * @typedef {object} Frame
 * @property {Frame | null} parent
 * @property {Frame[]} children
 * @property {number} depth
 * @property {number} phase
 * @property {number} calls
 * @property {number} openEnded
 * @property {Figure[]} inclusive
 * @property {Figure[]} exclusive
 * @property {number[]} widths
 */

const FRAME_HEIGHT = 24;
const NARROWEST_FRAME = 1.5;
const NARROWEST_LABEL = 30;

/** @returns {Frame} */
function buildFrames() {
  /** @type {Frame} */
  const root = { parent: null, children: [], depth: 0, phase: -1, calls: 0, openEnded: 0,
    inclusive: [], exclusive: [], widths: trace.totals };
  /** @type {Frame[]} */
  const frames = [];
  for (const [parentIndex, phase, calls, openEnded, inclusive, exclusive, widths] of trace.paths) {
    const parent = frames[parentIndex] ?? root;
    const depth = parent.depth + 1;
    const frame =
      { parent, children: [], depth, phase, calls, openEnded, inclusive, exclusive, widths };
    root.openEnded += openEnded;
    parent.children.push(frame);
    frames.push(frame);
  }
  return root;
}

/**
 * @param {number} depth
 * @param {number} left
 * @param {number} width
 */
function placement(depth, left, width) {
  return `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * FRAME_HEIGHT}px`;
}

export class FlameGraph {
  root = buildFrames();
  zoomed = this.root;
  deepest = 0;
  /** @type {Map<Frame, HTMLElement>} */
  buttons = new Map();
  area = find("#frames");
  weight = findAs("#flame-weight", HTMLSelectElement);
  reset = findAs("#flame-reset", HTMLButtonElement);

  constructor() {
    this.weight.append(...trace.metrics.map(({ name }) => html("option", {}, name)));
    this.weight.addEventListener("change", () => this.draw());
    this.reset.addEventListener("click", () => this.zoomTo(this.root));
    onChange(["search", "layout"], () => this.draw());
    this.draw();
  }

  get metric() {
    return trace.metrics[this.weight.selectedIndex];
  }

  get hasGaps() {
    return trace.phases.some(({ exclusive }) => exclusive[this.weight.selectedIndex] === null);
  }

  /** @param {Frame} frame */
  cost(frame) {
    return frame.widths[this.weight.selectedIndex];
  }

  /**
   * @param {Frame} frame
   * @param {Figure} value One of its costs.
   */
  format(frame, value) {
    const isLowerBound = frame.openEnded > 0 && this.weight.selectedIndex === 0;
    return atLeast(formatMetric(value, this.metric), isLowerBound);
  }

  /**
   * The cost, unless some of it was not measured.
   * @param {Frame} frame
   */
  figure(frame) {
    const index = this.weight.selectedIndex;
    const isAbsent = frame === this.root
      ? this.hasGaps : frame.inclusive[index] === null || frame.exclusive[index] === null;
    return isAbsent ? null : this.cost(frame);
  }

  /** @param {Frame} frame */
  zoomTo(frame) {
    this.zoomed = frame;
    choosePhase(frame.phase);
    this.draw();
    this.buttons.get(frame)?.focus({ preventScroll: true });
  }

  draw() {
    hideTooltip();
    if (!this.cost(this.zoomed)) this.zoomed = this.root;
    const narrowest = NARROWEST_FRAME / this.area.clientWidth;
    this.buttons.clear();
    this.area.replaceChildren();
    this.deepest = 0;
    for (let frame = this.zoomed.parent; frame; frame = frame.parent) this.addFrame(frame, 0, 1);
    this.addSubtree(this.zoomed, 0, 1, narrowest);
    this.area.style.height = `${(this.deepest + 1) * FRAME_HEIGHT}px`;
    this.reset.disabled = this.zoomed === this.root;
    this.drawAxis();
    this.writeNote();
  }

  writeNote() {
    const sentences = ["All threads together, with recursion folded.",
      "Click a frame to zoom; arrow keys move between frames."];
    if (trace.pathsLeftOut) {
      sentences.push(`Left out: ${plural(trace.pathsLeftOut, "call path")}, the smallest and ` +
        "deepest; their cost is still in their callers' width.");
    }
    if (this.hasGaps) {
      sentences.push(`Paths on which ${this.metric.name} was not always measured add no width.`);
    }
    if (this.weight.selectedIndex > 0 && trace.phases.some(({ uncounted }) => uncounted)) {
      sentences.push("Unfinished calls with no final reading add no width of their own.");
    }
    find("#flame-note").textContent = sentences.join(" ");
  }

  /**
   * Places are shares of the graph's width.
   * @param {Frame} frame
   * @param {number} left
   * @param {number} width
   * @param {number} narrowest
   */
  addSubtree(frame, left, width, narrowest) {
    this.addFrame(frame, left, width, width / narrowest >= NARROWEST_LABEL / NARROWEST_FRAME);
    frame.children.sort((a, b) => this.cost(b) - this.cost(a));
    const scale = width / (this.cost(frame) || 1);
    const slivers = { count: 0, width: 0 };
    for (const child of frame.children) {
      const childWidth = this.cost(child) * scale;
      if (childWidth >= narrowest) {
        this.addSubtree(child, left, childWidth, narrowest);
        left += childWidth;
      } else if (childWidth > 0) {
        slivers.count++;
        slivers.width += childWidth;
      }
    }
    if (slivers.width >= narrowest) {
      const style = placement(frame.depth + 1, left, slivers.width);
      const text = `${plural(slivers.count, "frame")} too narrow to draw`;
      this.area.append(html("div", { style, title: text }, text));
      this.deepest = Math.max(this.deepest, frame.depth + 1);
    }
  }

  /**
   * @param {Frame} frame
   * @param {number} left
   * @param {number} width
   */
  addFrame(frame, left, width, hasLabel = true) {
    const isRoot = frame === this.root;
    const name = isRoot ? "All phases" : phaseName(frame.phase);
    const label = `${name} · ${this.format(frame, this.figure(frame))}`;
    const button = html("button", {
      class: isRoot ? "root" : matchesSearch(frame.phase) ? "" : "dimmed",
      style: placement(frame.depth, left, width),
      tabindex: frame === this.zoomed ? 0 : -1,
      "aria-label": label,
    }, hasLabel ? label : "");
    if (!isRoot) {
      button.style.background = phaseColour(frame.phase);
      addTooltip(button, phaseLabel(frame.phase), () => this.describe(frame));
    }
    button.addEventListener("click", () => this.zoomTo(frame));
    button.addEventListener("keydown", (event) => this.moveWithKey(frame, event));
    this.buttons.set(frame, this.area.appendChild(button));
    this.deepest = Math.max(this.deepest, frame.depth);
  }

  /**
   * @param {Frame} frame
   * @returns {Fact[]}
   */
  describe(frame) {
    const { metric } = this;
    const index = this.weight.selectedIndex;
    return [
      ["Calls", formatWhole(frame.calls)],
      [`Inclusive ${metric.name}`, this.format(frame, frame.inclusive[index])],
      [`Exclusive ${metric.name}`, this.format(frame, frame.exclusive[index])],
      ["Share of all", formatShare(this.cost(frame) / this.cost(this.root))],
    ];
  }

  /**
   * @param {Frame} frame
   * @param {KeyboardEvent} event
   */
  moveWithKey(frame, event) {
    if (event.key === "Escape") this.zoomTo(this.root);
    const level = [...this.buttons.keys()].filter(({ depth }) => depth === frame.depth);
    /** @type {Record<string, Frame | null | undefined>} */
    const neighbours = {
      ArrowUp: frame.parent,
      ArrowDown: frame.children.find((child) => this.buttons.has(child)),
      ArrowLeft: level[level.indexOf(frame) - 1],
      ArrowRight: level[level.indexOf(frame) + 1],
    };
    if (!(event.key in neighbours)) return;
    event.preventDefault();
    this.buttons.get(neighbours[event.key] ?? frame)?.focus();
  }

  drawAxis() {
    const width = this.area.clientWidth;
    const total = this.cost(this.zoomed);
    const axis = svg("svg", { height: 36, "aria-hidden": "true" },
      svg("path", { class: "grid", d: `M0 2.5H${width}` }),
      svgText(width / 2, 33, "middle", `inclusive ${this.metric.name}`));
    for (const value of linearTicks(0, total, width / 90).values) {
      const x = (width * value) / (total || 1);
      const anchor = x < 30 ? "start" : x > width - 30 ? "end" : "middle";
      axis.append(svg("path", { class: "grid", d: `M${x} 2v5` }),
        svgText(x, 18, anchor, formatTick(value, this.metric.isTime)));
    }
    find("#flame-axis").replaceChildren(axis);
  }
}
