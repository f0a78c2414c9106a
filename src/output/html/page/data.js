// What ppaml-trace wrote into the page. Times are nanoseconds, from the start of the trace.
// A phase is its index in `phases`, or -1 if it is not listed. What was not measured is null.

/** @typedef {number | null} Figure */

/**
 * @typedef {object} Run
 * @property {string} trace
 * @property {string | null} command
 * @property {string | null} creator
 * @property {string | null} cpu
 * @property {"ordered" | "fast" | null} clockOrder
 * @property {string[]} hosts The first few.
 * @property {number} hostCount
 * @property {Figure} began Seconds since 1970.
 * @property {number} duration
 * @property {number} processes
 * @property {number} threads
 * @property {number} phases
 * @property {number} calls
 * @property {Figure} overhead
 * @property {Figure} transition
 * @property {boolean} complete
 * @property {"rank" | "thread"} unit What `Across` compares.
 * @property {[key: string, value: string][]} tags
 */

/** @typedef {{name: string, isTime: boolean}} Metric */

/**
 * @typedef {object} Scaling
 * @property {number} metric
 * @property {string | null} law Such as "n log n"; null if it is unclear.
 * @property {string} reason Why it is.
 * @property {[Figure, Figure, Figure]} exponent With its interval.
 * @property {number} sizes How many points there were before any was skipped.
 * @property {[size: number, ns: number, calls: number, leftOutOfFit: 0 | 1][]} points
 * @property {[size: number, ns: number][]} curve
 */

/**
 * @typedef {[least: Figure, mean: Figure, most: Figure, imbalance: Figure, byCall: Figure,
 *   slowest: string | null]} Across
 */

/**
 * `thread` is a band's `number`, or -1 if the call is only in the totals.
 * @typedef {[ns: number, start: number, span: number, thread: number, flags: number]} SlowCall
 */

/**
 * @typedef {object} Phase
 * @property {string} name
 * @property {number} calls
 * @property {number} throttled Those of its calls that were only counted.
 * @property {number} unfinished
 * @property {number} clipped By the window, and not unfinished.
 * @property {number} uncounted The unfinished calls that the counters leave out.
 * @property {boolean} isSpan
 * @property {Across | null} across
 * @property {boolean} atLeast Some calls' ends are not known, so the times are lower bounds.
 * @property {Figure[]} inclusive One for each metric.
 * @property {Figure[]} exclusive
 * @property {Figure} overhead
 * @property {Figure} overheadShare
 * @property {Record<string, Figure>} ratios Such as IPC.
 * @property {Figure} min Of the finished calls, as are the percentiles and the histogram.
 * @property {Figure} p50
 * @property {Figure} p99
 * @property {Figure} max Of all calls.
 * @property {Figure} maxFinished
 * @property {[low: number, high: number, calls: number][]} histogram
 * @property {[first: number, last: number, calls: number, exclusive: number][]} depths
 * @property {SlowCall[]} slowest
 * @property {Scaling[]} scalings
 */

/**
 * A call path. Its parent comes before it, or is -1. `widths` are the exclusive costs of it and
 * all below it, which add up even where phases overlap or call each other. `openEnded` counts
 * the calls whose end is not known.
 * @typedef {[parent: number, phase: number, calls: number, openEnded: number, inclusive: Figure[],
 *   exclusive: Figure[], widths: number[], across?: Across | null]} Path
 */

/**
 * `gap` is the time since the end of the one before. Merged calls have each phase's time.
 * A call's `counts` begin with the tracer's own time inside it.
 * @typedef {[gap: number, span: number, counts: Figure[], phase: number, flags?: number,
 *   size?: number]} PackedCall
 * @typedef {[gap: number, span: number, counts: Figure[], shares: [phase: number, ns: number][],
 *   calls: number, flags?: number]} PackedMerge
 * @typedef {[gap: number, span: number, counts: Figure[]]} PackedStretch
 * @typedef {[row: number, ...PackedCall]} PackedUnfinished Its gap is from time 0.
 */

/**
 * @typedef {object} Thread
 * @property {string} process
 * @property {string} thread
 * @property {number} threadId
 * @property {string | null} end How its process ended.
 */

/**
 * What a thread was last in, where only its totals say so. `ns` is the innermost call's.
 * @typedef {Thread & {path: number[], ns: number, isOpenEnded: boolean}} LeftOpen
 */

/** @typedef {Thread & PackedTimeline} PackedBand */

/**
 * @typedef {object} PackedTimeline
 * @property {number} number Its place among the trace's threads.
 * @property {boolean} isSpans It is no thread, but a track of spans.
 * @property {boolean} isBounded Its pauses may be what `keep` left out.
 * @property {PackedUnfinished[]} unfinished
 * @property {[start: number, end: number, pausedNs: number][]} pauses Many are merged.
 * @property {number} grain Only calls shorter than this were merged.
 * @property {number} deepCalls Those below the last row.
 * @property {(PackedCall | PackedMerge)[][]} rows
 * @property {PackedStretch[]} stretches
 */

/** @typedef {[first: number, least: number, greatest: number, readings: number]} Reading */

/**
 * @typedef {[rank: number, waitedFor: number, ns: number, times: number, why: string, call: string,
 *   phase: string]} Wait
 * From the start of the call that sent it to the end of the one that received it.
 * @typedef {[start: number, span: number, fromThread: number, fromLevel: number, toThread: number,
 *   toLevel: number, bytes: number, tag: number]} Message
 */

/**
 * @typedef {object} Trace
 * @property {string} version
 * @property {Run} run
 * @property {{kind: "fault" | "warning" | "remark", text: string}[]} notes
 * @property {Metric[]} metrics Time, then the counters.
 * @property {number[]} totals Of each metric inside any phase, summed over the threads.
 * @property {Phase[]} phases The costliest first.
 * @property {Path[]} paths
 * @property {number} pathsLeftOut
 * @property {PackedBand[]} bands
 * @property {LeftOpen[]} leftOpen
 * @property {boolean} threadNamesRepeat Two threads of a process have the same name.
 * @property {number} bandsLeftOut
 * @property {number} unfinishedAmongOthers Those past the limit, which may be merged or too deep.
 * @property {{name: string, points: Reading[]}[]} values
 * @property {[ns: number, text: string, process: string][]} marks
 * @property {number} marksLeftOut
 * @property {Wait[]} waits The longest first.
 * @property {number} waitsLeftOut
 * @property {Message[]} messages
 * @property {number} messagesLeftOut
 * @property {string} singles See singles.js, as for the next two.
 * @property {string} singlesCounts
 * @property {[packed: number, phase: number][]} listedAs
 */

/** @type {Trace} */
export const trace = JSON.parse(document.getElementById("trace")?.textContent ?? "");

// As ppaml_call_flag in analysis/consumer.h.
export const FLAG =
  { sized: 1, unfinished: 2, overlaps: 4, endKnown: 8, uncounted: 16, unknown: 64, clipped: 128 };

export const counters = trace.metrics.slice(1);

/** @param {number} phase */
export function phaseName(phase) {
  return trace.phases[phase]?.name ?? "(other phases)";
}
