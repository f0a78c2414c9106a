// The chosen phase's three charts. Each function draws one and gives its caption.
import { trace } from "./data.js";
import { find, findAs, html, svg } from "./dom.js";
import { atLeast, formatExact, formatTime, formatWhole, plural } from "./format.js";
import { Plot, countAxis, linearAxis, logAxis, svgText } from "./plot.js";
import { goToCallLasting, listSlowest } from "./slowest.js";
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
  const { calls: allCalls, unfinished, clipped, throttled } = phase;
  const { histogram, min, p50, p99, max, maxFinished } = phase;
  if (p50 === null || p99 === null) {
    if (unfinished < allCalls) return drawNothing(parent, "No call lies whole in the window.");
    const which = allCalls === 1 ? "Its only call never ended. It ran for"
      : "Its calls never ended. The longest ran for";
    const time = max === null ? "an unknown time" : atLeast(formatTime(max), phase.atLeast);
    return drawNothing(parent, `${which} ${time}.`);
  }
  const others = [unfinished && plural(unfinished, "unfinished call"),
    clipped && plural(clipped, "clipped call"), throttled && plural(throttled, "throttled call")]
    .filter(Boolean).join(" and ");
  const leftOut = others && ` Left out: ${others}.`;
  if (min === maxFinished) {
    const which = allCalls - unfinished - clipped - throttled === 1 ? "Its only" : "Every";
    const kind = unfinished ? "finished call" : clipped ? "whole call"
      : throttled ? "timed call" : "call";
    return drawNothing(parent, `${which} ${kind} took ${formatTime(min)}.${leftOut}`);
  }
  const plot = new Plot(parent,
    logAxis("time of one call (log scale)", histogram.flatMap(([low, high]) => [low, high]), true),
    countAxis("calls (log scale)", Math.max(...histogram.map(([, , calls]) => calls))));
  plot.data = histogram.map(([low, high, calls]) => ({
    element: plot.addColumn(low, high, calls, colour),
    title: `${formatTime(low)} to ${formatTime(high)}`,
    facts: [["Calls", formatWhole(calls)]],
    act: () => goToCallLasting(chosenPhase(), low, high),
  }));
  markPercentile(plot, p50, "median", "end");
  markPercentile(plot, p99, "p99", "start");
  return `Median ${formatTime(p50)}; 99% took at most ${formatTime(p99)}; the maximum is ` +
    `${formatTime(maxFinished)}.${leftOut} ` +
    "Click a column to go to the longest of its calls that the page holds.";
}

/** @type {Chart} */
function drawDepths(parent, { depths }, colour) {
  const deepest = depths.at(-1)?.[1] ?? 1;
  if (deepest === 1) return drawNothing(parent, "This phase never runs inside itself.");
  const plot = new Plot(parent, linearAxis("recursion depth (levels)", 0.5, deepest + 0.5),
    linearAxis("exclusive time", 0, Math.max(...depths.map(([, , , ns]) => ns)), true));
  plot.data = depths.map(([first, last, calls, ns]) => ({
    element: plot.addColumn(first - 0.5, last + 0.5, ns, colour),
    title: first === last ? `Depth ${first}`
      : `Depths ${formatWhole(first)} to ${formatWhole(last)}`,
    facts: [["Calls", formatWhole(calls)], ["Exclusive time", formatExact(ns)]],
  }));
  const levels = depths[0][1] - depths[0][0] + 1;
  return `Recurses ${formatWhole(deepest)} deep.` +
    (levels > 1 ? ` A column merges ${formatWhole(levels)} levels.` : "");
}

/** @param {Scaling} scaling */
function describeScaling({ law, reason, exponent: [value, low, high], sizes, points }) {
  const shown = law?.replace(/\^n$/, "ⁿ").replace(/\^2$/, "²").replace(/\^3$/, "³");
  const sentences = [shown ? `Grows as O(${shown}).` : `No clear model: ${reason}.`];
  if (!shown?.endsWith("ⁿ") && value !== null && low !== null && high !== null) {
    sentences.push(`Exponent ${value.toFixed(2)} (95%: ${low.toFixed(2)} to ${high.toFixed(2)}).`);
  }
  if (points.some(([, , , leftOut]) => leftOut)) sentences.push("Faint points were not fitted.");
  if (sizes > points.length) sentences.push(`Shows ${points.length} of ${plural(sizes, "size")}.`);
  return sentences.join(" ");
}

/** @type {Chart} */
function drawScaling(parent, { scalings }, colour) {
  const choice = findAs("#scaling-metric", HTMLSelectElement);
  const scaling = scalings[choice.selectedIndex];
  if (!scaling) {
    return drawNothing(parent, "No sizes. Start this phase with ppaml_phase_start_sized to see " +
      "how its cost grows.");
  }
  const { points, curve } = scaling;
  const metric = trace.metrics[scaling.metric];
  const costs = [...points, ...curve].map(([, cost]) => cost);
  const plot = new Plot(parent, logAxis("size n (log scale)", points.map(([size]) => size)),
    logAxis(`median ${metric.name} (log scale)`, costs, metric.isTime));
  const line = curve.map(([size, cost]) => `${plot.x(size)},${plot.y(cost)}`).join(" ");
  if (line) plot.picture.append(svg("polyline", { class: "curve", points: line }));
  plot.data = points.map(([size, cost, calls, leftOut]) => ({
    element: plot.picture.appendChild(svg("circle",
      { cx: plot.x(size), cy: plot.y(cost), r: 4, fill: colour, class: leftOut ? "dimmed" : "" })),
    title: `Size ${formatWhole(size)}`,
    facts: [["Calls", formatWhole(calls)],
      ["Median, less tracing inside", formatExact(cost, metric)]],
  }));
  const better = !scaling.law && scalings.find(({ law }) => law);
  return describeScaling(scaling) +
    (better ? ` The metric ${trace.metrics[better.metric].name} has one: ${better.law}.` : "");
}

function drawCharts() {
  const phase = chosenPhase();
  const charts = { histogram: drawHistogram, depths: drawDepths, scaling: drawScaling };
  for (const [id, draw] of Object.entries(charts)) {
    find(`#${id} figcaption`).textContent =
      draw(find(`#${id} div`), trace.phases[phase], phaseColour(phase));
  }
}

function drawDetails() {
  const phase = chosenPhase();
  const { scalings } = trace.phases[phase];
  const choice = findAs("#scaling-metric", HTMLSelectElement);
  const earlier = choice.value;
  const names = scalings.map(({ metric }) => trace.metrics[metric].name);
  choice.replaceChildren(...names.map((name) => html("option", {}, name)));
  choice.selectedIndex = Math.max(names.indexOf(earlier), 0);
  choice.hidden = names.length < 2;
  find("#chosen").replaceChildren(phaseLabel(phase, true));
  listSlowest(phase);
  drawCharts();
}

export function showDetails() {
  onChange(["choice"], drawDetails);
  onChange(["layout"], drawCharts);
  find("#scaling-metric").addEventListener("change", drawCharts);
  drawDetails();
}
