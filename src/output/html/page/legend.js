// The legend and the note beneath the bands.
import { bands } from "./bands.js";
import { trace } from "./data.js";
import { find, html } from "./dom.js";
import { commandLine, formatTime, formatWhole, plural } from "./format.js";
import { within } from "./intervals.js";
import { shortName } from "./names.js";
import { chosenPhase, phaseLabel } from "./state.js";
/** @import {BandPainter} from "./bars.js" */

const MOST_PHASES_IN_LEGEND = 10;

/** What the page lacks, whatever is in view. */
function timelineOmissions() {
  const deepCalls = trace.bands.reduce((sum, band) => sum + band.deepCalls, 0);
  const threads = bands.filter(({ isSpans }) => !isSpans).length;
  const idle = trace.run.threads - threads - trace.bandsLeftOut;
  return [
    deepCalls && `Left out: ${plural(deepCalls, "call")} nested below a band's last row.`,
    trace.bandsLeftOut && `Left out: ${plural(trace.bandsLeftOut, "thread")}, those with the ` +
      "fewest events; the table and the flame graph include them.",
    idle > 0 && `No call of ${plural(idle, "thread")} is on the timeline.`,
    trace.marksLeftOut && `Left out: ${plural(trace.marksLeftOut, "mark")}.`,
    trace.unfinishedAmongOthers && "There are too many unfinished calls to keep apart: " +
      `${formatWhole(trace.unfinishedAmongOthers)} may be merged or left out.`,
  ].filter(Boolean).join(" ");
}

const omissions = timelineOmissions();

/** @param {BandPainter} painter */
export function writeTimelineNote({ painted: { single, merged, hatched }, view }) {
  const grain = trace.bands.reduce((most, band) => Math.max(most, band.grain), 0);
  const inView = `${plural(bands.length, "band")}. In view: ${plural(single, "single call")}`;
  const isUnheld = hatched &&
    bands.some(({ rows }) => rows.some(({ unheld }) => within(unheld, view).length));
  const stretch = `${Math.max(Math.floor(view.start), 0)}ns:${Math.ceil(view.end)}ns`;
  find("#timeline-note").replaceChildren(
    !hatched ? `${inView}, none merged. `
      : `${inView}, and ${formatWhole(merged)} merged into hatched bars, where each phase fills ` +
        `its share of the time. Only calls under ${formatTime(grain)} are merged. `,
    ...isUnheld ? ["The page cannot hold all of these singly. Zoom to a stretch, and run ",
      html("code", {}, commandLine("html", trace.run.trace, `--window ${stretch} -o part.html`)),
      " "] : hatched ? ["Zoom in to see them singly. "] : [],
    omissions);
}

/**
 * @param {string} look
 * @param {string} text
 */
function legendKey(look, text) {
  return html("span", {}, html("span", { class: `swatch ${look}` }), text);
}

/** @param {BandPainter} painter */
export function writeLegend({ painted, widths }) {
  const phases = [...widths].sort((a, b) => b[1] - a[1]).map(([phase]) => phase);
  const more = phases.length - MOST_PHASES_IN_LEGEND;
  const isBounded = bands.some((band) => band.isBounded);
  const keys = [
    ...phases.slice(0, MOST_PHASES_IN_LEGEND).sort((a, b) => a - b).map((at) => phaseLabel(at)),
    more > 0 && `and ${formatWhole(more)} more`,
    painted.hatched && legendKey("hatched", "merged calls"),
    painted.unfinished && legendKey("unfinished", "never ended"),
    painted.paused && legendKey("paused", isBounded ? "paused, or not kept" : "paused"),
    legendKey("slow", `slowest of ${shortName(chosenPhase())}`),
  ];
  find("#legend").replaceChildren(...keys.flatMap((key) => (key ? html("li", {}, key) : [])));
}
