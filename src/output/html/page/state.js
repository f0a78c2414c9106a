// What all the views share: each phase's colour, the chosen phase and the search.
import { followAddress, recall, remember } from "./address.js";
import { phaseName, trace } from "./data.js";
import { html } from "./dom.js";
import { shortName } from "./names.js";

// Light enough for dark text, in either theme.
const PALETTE = ["#6fa8f5", "#f5a55b", "#5fc9a3", "#ee8595", "#b29af0", "#e3c84f", "#5cc4dd",
  "#e592d2", "#a3ca62", "#c9a486"];
const UNLISTED_COLOUR = "#a4abb8";
const GOLDEN_ANGLE = 137.508;
const FEWEST_FOR_A_SHAPE = 10;

const colours = trace.phases.map((_, phase) =>
  PALETTE[phase] ?? `hsl(${(phase * GOLDEN_ANGLE) % 360} 52% ${62 + (phase % 3) * 7}%)`);

/** @typedef {"choice" | "search" | "layout"} Change */
const changes = new EventTarget();

// At first: the costliest of the phases that have the most charts to show.
const chartCounts = trace.phases.map(({ calls, depths, scalings }) =>
  [calls >= FEWEST_FOR_A_SHAPE, depths.length > 1, scalings.length].filter(Boolean).length);
const firstChoice = chartCounts.indexOf(Math.max(...chartCounts));
let chosen = firstChoice;
/** @type {boolean[] | null} */
let matches = null;

/** @param {number} phase */
export function phaseColour(phase) {
  return colours[phase] ?? UNLISTED_COLOUR;
}

/** @param {number} phase */
export function phaseLabel(phase, isWhole = false) {
  const swatch = html("span", { class: "swatch", style: `background: ${phaseColour(phase)}` });
  return html("span", {}, swatch, isWhole ? phaseName(phase) : shortName(phase));
}

/**
 * @param {Change[]} kinds
 * @param {() => void} listener
 */
export function onChange(kinds, listener) {
  for (const kind of kinds) changes.addEventListener(kind, listener);
}

/** @param {Change} kind */
export function announce(kind) {
  changes.dispatchEvent(new Event(kind));
}

export function chosenPhase() {
  return chosen;
}

/** @param {number} phase */
export function choosePhase(phase) {
  if (phase < 0 || phase === chosen) return;
  chosen = phase;
  remember("phase", phase === firstChoice ? "" : `${phase}`);
  announce("choice");
}

followAddress(() => {
  const phase = parseInt(recall("phase"));
  choosePhase(trace.phases[phase] ? phase : firstChoice);
});

/** @typedef {{phase: number, thread: number, start: number, span: number}} Destination */

/**
 * Asks the timeline to show a call.
 * @param {Destination} call
 */
export function goTo(call) {
  changes.dispatchEvent(new CustomEvent("destination", { detail: call }));
}

/** @param {(call: Destination) => void} listener */
export function onDestination(listener) {
  changes.addEventListener("destination", (event) =>
    listener(/** @type {CustomEvent} */ (event).detail));
}

/** @param {string} text */
export function searchPhases(text) {
  const wanted = text.trim().toLowerCase();
  matches = wanted ? trace.phases.map(({ name }) => name.toLowerCase().includes(wanted)) : null;
  announce("search");
}

/** @param {number} phase */
export function matchesSearch(phase) {
  return matches === null || matches[phase] === true;
}
