// The ways from a phase to one of its calls.
import { bands, isOpenEnded, lanes } from "./bands.js";
import { FLAG, trace } from "./data.js";
import { find, html } from "./dom.js";
import { atLeast, commandLine, formatMoment, formatTime, formatWhole } from "./format.js";
import { unpacked } from "./singles.js";
import { goTo } from "./state.js";
/** @import {Destination} from "./state.js" */

/** @param {number} phase */
export function listSlowest(phase) {
  const items = trace.phases[phase].slowest.map(([ns, start, span, thread, flags]) => {
    const band = bands[lanes.get(thread)?.band ?? -1];
    const remarks = [` at ${formatMoment(start, span / 100)}`, bands.length > 1 && band?.name,
      flags & FLAG.unfinished && "never ended", flags & FLAG.clipped && "clipped",
      !band && "not on the timeline"];
    const button = html("button", { title: `${formatWhole(ns)} ns` },
      html("strong", {}, atLeast(formatTime(ns), isOpenEnded(flags))),
      remarks.filter(Boolean).join(", "));
    button.toggleAttribute("disabled", !band);
    button.addEventListener("click", () => goTo({ phase, thread, start, span }));
    return html("li", {}, button);
  });
  find("#slowest ol").replaceChildren(...items);
  find("#slowest").hidden = !items.length;
  find("#slowest .note").textContent = "";
}

/**
 * The longest finished call of a phase that the page holds, with low <= its time < high.
 * @param {number} phase
 * @param {number} low
 * @param {number} high
 */
function findCall(phase, low, high) {
  /** @type {Destination | null} */
  let found = null;
  for (const [thread, { levels }] of lanes) {
    for (const { fine } of Object.values(levels)) {
      for (let at = 0; at < fine.length; at++) {
        const span = fine.ends[at] - fine.starts[at];
        const bar = span >= low && fine.at(at);
        if (!bar || bar.phase !== phase || bar.shares) continue;
        const ns = span - (bar.counts[0] ?? 0);
        if (ns < low || ns >= high || bar.flags & (FLAG.unfinished | FLAG.clipped)) continue;
        found = { phase, thread, start: bar.start, span };
        low = ns + 1;
      }
    }
  }
  return found;
}

/**
 * @param {number} phase
 * @param {number} low
 * @param {number} high
 */
export async function goToCallLasting(phase, low, high) {
  await unpacked;
  const call = findCall(phase, low, high);
  const hint = !bands.length || bands.some(({ isBounded }) => isBounded)
    ? "A bounded run keeps most calls only in its totals."
    : `For all in the trace: ${commandLine("export", trace.run.trace, "--to csv -o calls.csv")}`;
  find("#slowest .note").textContent = call ? "" : `The page holds no call of that column. ${hint}`;
  if (call) goTo(call);
}
