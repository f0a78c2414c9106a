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
 */

/** @typedef {{name: string, isTime: boolean}} Metric */

/**
 * @typedef {object} Scaling
 * @property {string} model
 * @property {string} reason Why the model is unclear.
 * @property {[Figure, Figure, Figure]} exponent With its interval.
 * @property {Figure} base Of an exponential.
 * @property {number} sizes How many points there were before any was skipped.
 * @property {[size: number, ns: number, calls: number, leftOutOfFit: 0 | 1][]} points
 * @property {[size: number, ns: number][]} curve
 */

/**
 * @typedef {object} Phase
 * @property {string} name
 * @property {number} calls
 * @property {number} unfinished
 * @property {number} uncounted The unfinished calls that the counters leave out.
 * @property {boolean} atLeast A call's end is not known, so the times are lower bounds.
 * @property {Figure[]} inclusive One for each metric.
 * @property {Figure[]} exclusive
 * @property {Figure} overhead
 * @property {Figure} overheadShare
 * @property {Record<string, Figure>} ratios Such as IPC.
 * @property {Figure} min Of the finished calls, as are the percentiles and the histogram.
 * @property {Figure} p50
 * @property {Figure} p99
 * @property {number} max Of all calls.
 * @property {Figure} maxFinished
 * @property {[low: number, high: number, calls: number][]} histogram
 * @property {[first: number, last: number, calls: number, exclusive: number][]} depths
 * @property {Scaling} [scaling]
 */

/**
 * A call path. Its parent comes before it, or is -1. `widths` are the exclusive costs of it and
 * all below it, which add up even where phases overlap or call each other. `openEnded` counts
 * the calls whose end is not known.
 * @typedef {[parent: number, phase: number, calls: number, openEnded: number, inclusive: Figure[],
 *   exclusive: Figure[], widths: number[]]} Path
 */

/**
 * `gap` is the time since the end of the one before. Merged calls have each phase's time.
 * A call's `counts` begin with the tracer's own time inside it.
 * @typedef {[gap: number, span: number, counts: Figure[], phase: number, marks?: number,
 *   size?: number]} PackedCall
 * @typedef {[gap: number, span: number, counts: Figure[], shares: [phase: number, ns: number][],
 *   calls: number, marks?: number]} PackedMerge
 * @typedef {[gap: number, span: number, counts: Figure[]]} PackedStretch
 */

/**
 * @typedef {object} PackedBand
 * @property {string} process
 * @property {string} thread
 * @property {number} threadId
 * @property {number} grain Only calls shorter than this were merged.
 * @property {number} deepCalls Those below the last row.
 * @property {(PackedCall | PackedMerge)[][]} rows
 * @property {PackedStretch[]} stretches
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
 * @property {boolean} threadNamesRepeat Two threads of a process have the same name.
 * @property {number} bandsLeftOut
 */

/** @type {Trace} */
export const trace = JSON.parse(document.getElementById("trace")?.textContent ?? "");

export const counters = trace.metrics.slice(1);

/** @param {number} phase */
export function phaseName(phase) {
  return trace.phases[phase]?.name ?? "(other phases)";
}
