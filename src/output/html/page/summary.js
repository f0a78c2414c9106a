// What ran, where and when, and what to beware of.
import { bands, isOpenEnded, threadName } from "./bands.js";
import { FLAG, counters, trace } from "./data.js";
import { definitions, find, html } from "./dom.js";
import { atLeast, formatShare, formatTime, formatWhole, plural } from "./format.js";
import { shortName } from "./names.js";
import { goTo } from "./state.js";
/** @import {Run, Thread} from "./data.js" */
/** @import {Child, Fact} from "./dom.js" */

/** @param {Run} run */
function hostList({ hosts, hostCount }) {
  const more = hostCount - hosts.length;
  return hosts.join(", ") + (more ? ` and ${formatWhole(more)} more` : "");
}

/** @param {number} seconds */
function utcDate(seconds) {
  return `${new Date(seconds * 1000).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/** @param {Run} run */
function runFacts(run) {
  const facts = [
    ["Started", run.began && utcDate(run.began)],
    [run.hostCount === 1 ? "Host" : "Hosts", hostList(run)],
    ["CPU", run.cpu],
    ["Clock", run.clockOrder],
    ["Counters", counters.map(({ name }) => name).join(", ") || "none"],
    ["Tags", run.tags.map((tag) => tag.join("=")).join(", ")],
    ["Recorded by", run.creator],
    ["Trace", run.trace],
    ["Command", run.command],
  ];
  return /** @type {Fact[]} */ (facts.filter(([, value]) => value));
}

/**
 * @param {string} label
 * @param {string} value
 * @param {string} remark
 * @returns {Fact}
 */
function keyFigure(label, value, remark) {
  return [label, html("span", {}, html("strong", {}, value), remark)];
}

/** @param {Run} run */
function overheadFigure({ overhead, transition }) {
  const [inPhases] = trace.totals;
  const label = "Tracer overhead";
  if (overhead === null || transition === null) return keyFigure(label, "–", "not in this trace");
  return keyFigure(label, formatShare(inPhases ? overhead / inPhases : null),
    `estimated; a start or stop takes ${formatTime(transition)}`);
}

/** @param {string[]} names */
function foldRuns(names) {
  const starts = [...names.keys()].filter((at) => names[at] !== names[at - 1]);
  return starts.map((at, run) => {
    const times = (starts[run + 1] ?? names.length) - at;
    return times > 1 ? `${names[at]} ×${formatWhole(times)}` : names[at];
  });
}

/** @param {number[]} phases Outermost first. */
function pathText(phases) {
  const path = foldRuns(phases.map(shortName));
  return (path.length > 12 ? [...path.slice(0, 4), "…", ...path.slice(-7)] : path).join(" › ");
}

/**
 * @param {string} thread
 * @param {Child} place
 * @param {string} time
 */
function wasIn(thread, place, time) {
  return html("li", {}, `${thread} was in `, place, `, which never ended; it ran for ${time}.`);
}

/** @param {Thread} thread */
function wasCutShort({ end }) {
  return end && end !== "done";
}

function whereaboutsOnTimeline() {
  const threads = bands.filter((band) => !band.isSpans && wasCutShort(band));
  return threads.flatMap(({ name, number: thread, unfinished }) => {
    const open = unfinished.filter(([, , , , , flags = 0]) => flags & FLAG.uncounted);
    if (!open.length) return [];
    const [, start, span, [tracers], phase, flags = 0] = open[0];
    const button =
      html("button", { class: "link" }, pathText(open.map((call) => call[4]).reverse()));
    button.addEventListener("click", () => goTo({ phase, thread, start, span }));
    const isLonger = isOpenEnded(flags) || Boolean(flags & FLAG.clipped);
    return wasIn(name, button, atLeast(formatTime(span - (tracers ?? 0)), isLonger));
  });
}

function whereaboutsInTotals() {
  return trace.leftOpen.filter(wasCutShort).map((open) =>
    wasIn(threadName(open), pathText(open.path), atLeast(formatTime(open.ns), open.isOpenEnded)));
}

export function showSummary() {
  const { run, notes, version } = trace;
  // The title drops the program's folders; the list of facts has the whole command.
  const title = (run.command ?? run.trace).replace(/^\S*\/(?=[^\s/])(?!traces\.otf2)/, "");
  document.title = `${title} · ppamltracer`;
  find("#title").textContent = title;
  find("#facts").append(...definitions(runFacts(run)));
  find("#figures").append(...definitions([
    keyFigure("Duration", formatTime(run.duration),
      run.complete ? "wall-clock time" : "the trace is incomplete"),
    keyFigure("Calls", formatWhole(run.calls), `of ${plural(run.phases, "phase")}`),
    keyFigure("Threads", formatWhole(run.threads),
      `in ${plural(run.processes, "process", "processes")}`),
    overheadFigure(run),
  ]));
  for (const { kind, text } of notes) {
    find(kind === "remark" ? "#remarks" : "#warnings").append(html("li", {}, text));
  }
  find("#whereabouts").append(...whereaboutsOnTimeline(), ...whereaboutsInTotals());
  find("#footer").textContent = `Written by ppaml-trace ${version}`;
}
