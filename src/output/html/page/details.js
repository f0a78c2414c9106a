// The chosen phase's three charts. Each function draws one and gives its caption.
import { trace } from "./data.js";
import { addTooltip, find, html, svg } from "./dom.js";
import { atLeast, formatTime, formatWhole, plural } from "./format.js";
import { Plot, linearAxis, logAxis, svgText } from "./plot.js";
import { chosenPhase, onChange, phaseColour, phaseLabel } from "./state.js";
/** @import {Phase, Scaling} from "./data.js" */

/** @typedef {(parent: HTMLElement, phase: Phase, colour: string) => string} Chart */

/**
 * @param {HTMLElement} parent
 * @param {string} reason
 */
function drawNothing(parent, reason) {
  parent.replaceChildren(html("p", { class: "placeholder" }, reason));
  return "";
}

/**
 * @param {Plot} plot
 * @param {number} ns
 * @param {string} label
 * @param {string} anchor
 */
function markPercentile(plot, ns, label, anchor) {
  const x = plot.x(ns);
  plot.picture.append(svg("path", { class: "marker", d: `M${x} ${plot.top - 2}V${plot.bottom}` }),
    svgText(x + (anchor === "end" ? -2 : 2), plot.top - 5, anchor, label));
}

/** @type {Chart} */
function drawHistogram(parent, phase, colour) {
  const { calls: allCalls, unfinished, histogram, min, p50, p99, max, maxFinished } = phase;
  if (p50 === null || p99 === null) {
    const which = allCalls === 1 ? "Its only call is unfinished, and ran for"
      : "All its calls are unfinished. The longest ran for";
    return drawNothing(parent, `${which} ${atLeast(formatTime(max), phase.atLeast)}.`);
  }
  const leftOut = unfinished ? ` Left out: ${plural(unfinished, "unfinished call")}.` : "";
  if (min === maxFinished) {
    const which = allCalls - unfinished === 1 ? "Its only" : "Every";
    const kind = unfinished ? "finished call" : "call";
    return drawNothing(parent, `${which} ${kind} took ${formatTime(min)}.${leftOut}`);
  }
  const plot = new Plot(parent,
    logAxis("time of one call (log scale)", histogram.flatMap(([low, high]) => [low, high]), true),
    linearAxis("calls", 0, Math.max(...histogram.map(([, , calls]) => calls))));
  for (const [low, high, calls] of histogram) {
    addTooltip(plot.addColumn(low, high, calls, colour),
      `${formatTime(low)} to ${formatTime(high)}`, () => [["Calls", formatWhole(calls)]]);
  }
  markPercentile(plot, p50, "median", "end");
  markPercentile(plot, p99, "p99", "start");
  return `Median ${formatTime(p50)}; 99% took at most ${formatTime(p99)}.${leftOut}`;
}

/** @type {Chart} */
function drawDepths(parent, { depths }, colour) {
  const deepest = depths.at(-1)?.[1] ?? 1;
  if (deepest === 1) return drawNothing(parent, "This phase never runs inside itself.");
  const plot = new Plot(parent, linearAxis("recursion depth (levels)", 0.5, deepest + 0.5),
    linearAxis("exclusive time", 0, Math.max(...depths.map(([, , , ns]) => ns)), true));
  for (const [first, last, calls, ns] of depths) {
    addTooltip(plot.addColumn(first - 0.5, last + 0.5, ns, colour),
      first === last ? `Depth ${first}` : `Depths ${formatWhole(first)} to ${formatWhole(last)}`,
      () => [["Calls", formatWhole(calls)], ["Exclusive time", formatTime(ns)]]);
  }
  const levels = depths[0][1] - depths[0][0] + 1;
  return `Recurses ${formatWhole(deepest)} deep.` +
    (levels > 1 ? ` A column merges ${formatWhole(levels)} levels.` : "");
}

/** @param {Scaling} scaling */
function describeScaling({ model, reason, exponent: [value, low, high], base, sizes, points }) {
  const law = base ? `${base.toFixed(2)}ⁿ` : model.replace("^2", "²").replace("^3", "³");
  const sentences = [model === "unclear" ? `No clear model: ${reason}.` : `Grows as O(${law}).`];
  if (!base && value !== null && low !== null && high !== null) {
    sentences.push(`Exponent ${value.toFixed(2)} (95%: ${low.toFixed(2)} to ${high.toFixed(2)}).`);
  }
  if (points.some(([, , , leftOut]) => leftOut)) sentences.push("Faint points were not fitted.");
  if (sizes > points.length) sentences.push(`Shows ${points.length} of ${plural(sizes, "size")}.`);
  return sentences.join(" ");
}

/** @type {Chart} */
function drawScaling(parent, { scaling }, colour) {
  if (!scaling) {
    return drawNothing(parent, "No sizes. Start this phase with ppaml_phase_start_sized to see " +
      "how its cost grows.");
  }
  const { points, curve } = scaling;
  const plot = new Plot(parent, logAxis("size n (log scale)", points.map(([size]) => size)),
    logAxis("median time (log scale)", [...points, ...curve].map(([, ns]) => ns), true));
  const line = curve.map(([size, ns]) => `${plot.x(size)},${plot.y(ns)}`).join(" ");
  plot.picture.append(svg("polyline", { class: "curve", points: line }));
  for (const [size, ns, calls, leftOut] of points) {
    const dot = svg("circle", { cx: plot.x(size), cy: plot.y(ns), r: 4, fill: colour });
    dot.classList.toggle("dimmed", leftOut === 1);
    addTooltip(plot.picture.appendChild(dot), `Size ${formatWhole(size)}`,
      () => [["Calls", formatWhole(calls)], ["Median, less tracing inside", formatTime(ns)]]);
  }
  return describeScaling(scaling);
}

function drawDetails() {
  const phase = chosenPhase();
  find("#chosen").replaceChildren(phaseLabel(phase));
  const charts = { histogram: drawHistogram, depths: drawDepths, scaling: drawScaling };
  for (const [id, draw] of Object.entries(charts)) {
    find(`#${id} figcaption`).textContent =
      draw(find(`#${id} div`), trace.phases[phase], phaseColour(phase));
  }
}

export function showDetails() {
  onChange(["choice", "layout"], drawDetails);
  drawDetails();
}
