// The flame graph: callers above, a frame as wide as the cost in it and below it.
import { followAddress, recall, remember } from "./address.js";
import { trace } from "./data.js";
import { find, findAs, followPointer, hideTooltip, html, isTouch, svg } from "./dom.js";
import { hideTooltipOnBlur, showTooltip, showTooltipAt } from "./dom.js";
import { atLeast, formatExact, formatMetric, formatShare, formatTick } from "./format.js";
import { formatWhole, plural } from "./format.js";
import { shortName } from "./names.js";
import { linearTicks, svgText } from "./plot.js";
import { choosePhase, matchesSearch, onChange, phaseColour, phaseLabel } from "./state.js";
/** @import {Across, Figure} from "./data.js" */
/** @import {Child, Fact} from "./dom.js" */

/**
 * @typedef {object} Frame
 * @property {Frame | null} parent
 * @property {Frame[]} children
 * @property {number} phase
 * @property {number} calls
 * @property {number} openEnded
 * @property {Figure[]} inclusive
 * @property {Figure[]} exclusive
 * @property {number[]} widths
 * @property {number} [path] Its place in `trace.paths`. The root and groups have none.
 * @property {Across | null} [across]
 */

const FRAME_HEIGHT = 24;
const NARROWEST_FRAME = 5;
const NARROWEST_LABEL = 30;

/**
 * The root, or a group of frames that are too narrow by themselves.
 * @param {Frame | null} parent
 * @param {Frame[]} children
 * @param {number[]} widths
 * @returns {Frame}
 */
function holder(parent, children, widths) {
  return { parent, children, phase: -1, calls: 0, openEnded: 0, inclusive: [], exclusive: [],
    widths };
}

/** @param {Frame} root */
function buildFrames(root) {
  /** @type {Frame[]} */
  const frames = [];
  for (const [up, phase, calls, openEnded, inclusive, exclusive, widths, across] of trace.paths) {
    const parent = frames[up] ?? root;
    const frame = { parent, children: [], phase, calls, openEnded, inclusive, exclusive, widths,
      path: frames.length, across };
    root.openEnded += trace.phases[phase]?.isSpan ? 0 : openEnded;
    parent.children.push(frame);
    frames.push(frame);
  }
  return frames;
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
  root = holder(null, [], trace.totals);
  frames = buildFrames(this.root);
  zoomed = this.root;
  deepest = 0;
  grouped = 0;
  /** @type {Map<Frame, {button: HTMLElement, depth: number}>} */
  buttons = new Map();
  area = find("#frames");
  weight = findAs("#flame-weight", HTMLSelectElement);
  reset = findAs("#flame-reset", HTMLButtonElement);

  constructor() {
    this.weight.append(...trace.metrics.map(({ name }) => html("option", {}, name)));
    this.weight.addEventListener("change", () => {
      remember("weight", this.weight.selectedIndex ? this.metric.name : "");
      this.draw();
    });
    this.reset.addEventListener("click", () => this.zoomTo(this.root));
    onChange(["search", "layout"], () => this.draw());
    followAddress(() => {
      const metric = trace.metrics.findIndex(({ name }) => name === recall("weight"));
      this.weight.selectedIndex = Math.max(metric, 0);
      this.zoomed = this.frames[parseInt(recall("frame"))] ?? this.root;
      this.draw();
    });
  }

  get metric() {
    return trace.metrics[this.weight.selectedIndex];
  }

  get hasGaps() {
    return trace.phases.some(({ exclusive, isSpan }) =>
      !isSpan && exclusive[this.weight.selectedIndex] === null);
  }

  /** @param {Frame} frame */
  cost(frame) {
    return frame.widths[this.weight.selectedIndex];
  }

  /**
   * @param {Frame} frame
   * @param {Figure} value One of its costs.
   */
  format(frame, value, format = formatMetric) {
    const isLowerBound = frame.openEnded > 0 && this.weight.selectedIndex === 0;
    return atLeast(format(value, this.metric), isLowerBound);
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
    remember("frame", `${frame.path ?? ""}`);
    this.draw();
    this.buttons.get(frame)?.button.focus({ preventScroll: true });
  }

  draw() {
    hideTooltip();
    if (!this.cost(this.zoomed)) this.zoomed = this.root;
    this.buttons.clear();
    this.area.replaceChildren();
    this.deepest = this.grouped = 0;
    const above = [];
    for (let frame = this.zoomed.parent; frame; frame = frame.parent) above.unshift(frame);
    above.forEach((frame, depth) => this.addFrame(frame, depth, 0, 1, true));
    this.addSubtree(this.zoomed, above.length, 0, 1, 1 / this.area.clientWidth);
    this.area.style.height = `${(this.deepest + 1) * FRAME_HEIGHT}px`;
    this.reset.disabled = this.zoomed === this.root;
    this.drawAxis();
    this.writeNote();
  }

  writeNote() {
    const sentences = ["All threads together, with recursion folded.",
      "Click a frame to zoom; arrow keys move between frames."];
    if (this.grouped) {
      sentences.push(`Too narrow to draw: ${plural(this.grouped, "frame")}. Zoom to the grey ` +
        "groups, or to their callers.");
    }
    if (trace.phases.some(({ isSpan }) => isSpan)) sentences.push("Spans have no frames.");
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
   * Gathers those of a frame's children that are narrower than `least` into groups.
   * @param {Frame} frame
   * @param {number} least A cost.
   */
  childrenToDraw(frame, least) {
    /** @type {Frame[]} */
    const drawn = [];
    const children = frame.children.filter((child) => this.cost(child) > 0);
    for (const child of children.sort((a, b) => this.cost(b) - this.cost(a))) {
      if (this.cost(child) >= least) {
        drawn.push(child);
        continue;
      }
      const last = drawn.at(-1);
      const hasRoom = last && last.path === undefined && this.cost(last) < 16 * least;
      const group = hasRoom ? last : holder(frame, [], trace.totals.map(() => 0));
      if (!hasRoom) drawn.push(group);
      group.children.push(child);
      group.widths = group.widths.map((width, at) => width + child.widths[at]);
      this.grouped++;
    }
    return drawn;
  }

  /**
   * Places are shares of the graph's width, as is one `pixel`.
   * @param {Frame} frame
   * @param {number} depth
   * @param {number} left
   * @param {number} width
   * @param {number} pixel
   */
  addSubtree(frame, depth, left, width, pixel) {
    this.addFrame(frame, depth, left, width, width >= NARROWEST_LABEL * pixel);
    if (frame.path === undefined && frame !== this.zoomed) return;
    const scale = width / (this.cost(frame) || 1);
    for (const child of this.childrenToDraw(frame, (NARROWEST_FRAME * pixel) / scale)) {
      this.addSubtree(child, depth + 1, left, this.cost(child) * scale, pixel);
      left += this.cost(child) * scale;
    }
  }

  /** @param {Frame} frame */
  nameOf(frame) {
    if (frame.path !== undefined) return shortName(frame.phase);
    return frame === this.root ? "All phases" : plural(frame.children.length, "narrow frame");
  }

  /**
   * @param {Frame} frame
   * @param {number} depth
   * @param {number} left
   * @param {number} width
   * @param {boolean} hasLabel
   */
  addFrame(frame, depth, left, width, hasLabel) {
    const isPhase = frame.path !== undefined;
    const label = `${this.nameOf(frame)} · ${this.format(frame, this.figure(frame))}`;
    const button = html("button", {
      class: !isPhase ? "root" : matchesSearch(frame.phase) ? "" : "dimmed",
      style: placement(depth, left, width),
      tabindex: frame === this.zoomed ? 0 : -1,
      "aria-label": label,
    }, hasLabel ? label : "");
    if (isPhase) button.style.background = phaseColour(frame.phase);
    followPointer(button, (event) => showTooltip(...this.describe(frame), event));
    button.addEventListener("focus", () => {
      if (button.matches(":focus-visible")) showTooltipAt(button, ...this.describe(frame));
    });
    hideTooltipOnBlur(button);
    button.addEventListener("click", (event) => {
      this.zoomTo(frame);
      if (isTouch(event)) showTooltip(...this.describe(frame), event);
    });
    button.addEventListener("keydown", (event) => this.moveWithKey(frame, depth, event));
    this.buttons.set(frame, { button: this.area.appendChild(button), depth });
    this.deepest = Math.max(this.deepest, depth);
  }

  /**
   * @param {Frame} frame
   * @returns {[title: Child, facts: Fact[]]}
   */
  describe(frame) {
    const { name } = this.metric;
    const index = this.weight.selectedIndex;
    const exact = (/** @type {Figure} */ value) => this.format(frame, value, formatExact);
    /** @type {Fact[]} */
    const facts = [["Share of all", formatShare(this.cost(frame) / (this.cost(this.root) || 1))]];
    if (this.figure(frame) !== frame.inclusive[index]) {
      facts.push(["Width: in this frame and below it", exact(this.figure(frame))]);
    }
    if (frame.path === undefined) return [this.nameOf(frame), facts];
    facts.unshift(["Calls", formatWhole(frame.calls)],
      [`Inclusive ${name}, from start to stop`, exact(frame.inclusive[index])],
      [`Exclusive ${name}`, exact(frame.exclusive[index])]);
    if (frame.across) {
      const [least, mean, most, imbalance, , slowest] = frame.across;
      const { unit } = trace.run;
      const times = [least, mean, most].map((ns) => formatMetric(ns, trace.metrics[0]));
      facts.push([`A ${unit}'s least, mean, most`, times.join(", ")],
        [`Slowest ${unit}`, slowest ?? formatWhole(null)], ["Imbalance", formatShare(imbalance)]);
    }
    return [phaseLabel(frame.phase, true), facts];
  }

  /**
   * @param {Frame} frame
   * @param {number} depth
   * @param {KeyboardEvent} event
   */
  moveWithKey(frame, depth, event) {
    if (event.key === "Escape") this.zoomTo(this.root);
    // They were added parents first.
    const drawn = [...this.buttons.values()];
    const at = [...this.buttons.keys()].indexOf(frame);
    const [before, after] = [drawn.slice(0, at).reverse(), drawn.slice(at + 1)];
    /** @type {Record<string, {button: HTMLElement} | undefined>} */
    const neighbours = {
      ArrowUp: before.find((other) => other.depth < depth),
      ArrowDown: after[0]?.depth > depth ? after[0] : undefined,
      ArrowLeft: before.find((other) => other.depth === depth),
      ArrowRight: after.find((other) => other.depth === depth),
    };
    if (!(event.key in neighbours)) return;
    event.preventDefault();
    neighbours[event.key]?.button.focus();
  }

  drawAxis() {
    const width = this.area.clientWidth;
    const total = this.cost(this.zoomed);
    const axis = svg("svg", { height: 36, "aria-hidden": "true" },
      svg("path", { class: "grid", d: `M0 2.5H${width}` }),
      svgText(width / 2, 33, "middle", `${this.metric.name} in a frame and those below it`));
    for (const value of linearTicks(0, total, width / 90).values) {
      const x = (width * value) / (total || 1);
      const anchor = x < 30 ? "start" : x > width - 30 ? "end" : "middle";
      axis.append(svg("path", { class: "grid", d: `M${x} 2v5` }),
        svgText(x, 18, anchor, formatTick(value, this.metric.isTime)));
    }
    find("#flame-axis").replaceChildren(axis);
  }
}
