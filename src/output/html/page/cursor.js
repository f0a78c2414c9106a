// Which call the keys are at, and where each key leads from there.
import { bands, lanes } from "./bands.js";
import { distanceTo } from "./intervals.js";
/** @import {Spot} from "./bars.js" */
/** @import {Interval} from "./intervals.js" */
/** @import {Destination} from "./state.js" */

/** @typedef {Spot & {index: number}} FineSpot Its index is among the row's fine bars. */

/**
 * @param {number} band
 * @param {number} row
 * @param {number} index
 * @returns {FineSpot}
 */
function spotAt(band, row, index) {
  return { band, row, index, bar: bands[band].rows[row].fine.at(index) };
}

/**
 * @param {number} band
 * @param {number} row
 * @param {number} time
 */
function spotNear(band, row, time) {
  return spotAt(band, row, bands[band].rows[row].fine.nearest(time));
}

/**
 * Where the call is drawn, or else the deepest bar around its start; null if it has no band.
 * @param {Destination} call
 */
export function spotOf({ phase, thread, start, span }) {
  const lane = lanes.get(thread);
  if (!lane) return null;
  const { band } = lane;
  const spots = [...bands[band].rows.keys()].map((row) => spotNear(band, row, start + span / 2));
  const around = spots.filter(({ bar }) => bar.start <= start && bar.end >= start + span);
  return around.find(({ bar }) => bar.start === start && bar.phase === phase && !bar.shares) ??
    around.at(-1) ?? spots[0];
}

export class Cursor {
  /** @type {(Spot & {index?: number}) | null} */
  spot = null;
  /** Going up and down keeps to this time. */
  moment = 0;

  /**
   * @param {Spot | null} spot
   * @param {Interval} view
   */
  place(spot, view) {
    this.spot = spot;
    if (!spot) return;
    const { bar } = spot;
    const [start, end] = [Math.max(bar.start, view.start), Math.min(bar.end, view.end)];
    this.moment = start <= end ? (start + end) / 2 : (bar.start + bar.end) / 2;
  }

  /**
   * @param {number} steps Infinite for the first or last of the row.
   * @param {Interval} view
   */
  moveAcross(steps, view) {
    const { band = 0, row = 0 } = this.spot ?? {};
    const { fine } = bands[band].rows[row];
    const index = this.spot ? this.spot.index ?? fine.nearest(this.moment)
      : fine.nearest(view.start) - Math.sign(steps);
    this.place(spotAt(band, row, Math.min(Math.max(index + steps, 0), fine.length - 1)), view);
  }

  /**
   * To a call inside this one or around it, or else to the next band's call at that moment.
   * @param {1 | -1} down
   * @param {Interval} view
   */
  moveDown(down, view) {
    if (!this.spot) return this.moveAcross(1, view);
    const { band, row, bar } = this.spot;
    const next = bands[band].rows[row + down]?.fine;
    // Those that only touch it belong to its neighbours.
    const inset = Math.min((bar.end - bar.start) / 2, 0.25);
    const inside = { start: bar.start + inset, end: bar.end - inset };
    const [first, after] = next?.range(inside) ?? [0, 0];
    if (next && (first < after || down < 0 || bands[band].isSpans)) {
      const index = next.nearest(this.moment);
      this.spot = spotAt(band, row + down,
        first < after ? Math.min(Math.max(index, first), after - 1) : index);
    } else if (bands[band + down]) {
      const spots = [...bands[band + down].rows.keys()].slice(0, down > 0 ? 1 : undefined)
        .map((level) => spotNear(band + down, level, this.moment));
      this.spot = spots.filter((spot) => !distanceTo(spot.bar, this.moment)).at(-1) ?? spots[0];
    }
  }
}
