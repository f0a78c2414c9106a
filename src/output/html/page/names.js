// Short forms of long names, which keep the part that tells each from the others.
import { phaseName, trace } from "./data.js";

const LONGEST_WHOLE_NAME = 48;

/**
 * @param {string[]} a
 * @param {string[] | undefined} b
 */
function sharedLength(a, b = []) {
  const length = a.findIndex((letter, at) => letter !== b[at]);
  return length < 0 ? a.length : length;
}

/**
 * @param {string[]} letters
 * @param {number} shared How many of the first another name has too.
 */
function shorten(letters, shared) {
  const part = (/** @type {number[]} */ ...ends) => letters.slice(...ends).join("");
  if (letters.length <= LONGEST_WHOLE_NAME) return part();
  if (shared < 24) return `${part(0, 28)}…${part(-16)}`;
  const from = Math.min(shared - 10, letters.length - 30);
  return `${part(0, 12)}…${part(from, from + 30)}${from + 30 < letters.length ? "…" : ""}`;
}

function shortenAll() {
  const sorted = trace.phases.map(({ name }) => name).sort().map((name) => [...name]);
  return new Map(sorted.map((letters, at) => [letters.join(""), shorten(letters,
    Math.max(sharedLength(letters, sorted[at - 1]), sharedLength(letters, sorted[at + 1])))]));
}

const shortNames = shortenAll();

/** @param {number} phase */
export function shortName(phase) {
  return shortNames.get(phaseName(phase)) ?? phaseName(phase);
}
