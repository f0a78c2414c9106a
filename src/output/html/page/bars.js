// Lays out and paints the lanes. Only those that are scrolled into sight are painted.
import { drawGrid, fitText, freshPen, themeColour } from "./canvas.js";
import { phaseName } from "./data.js";
import { MARK, lanes, within } from "./lanes.js";
import { matchesSearch, phaseColour } from "./state.js";
/** @import {Pen, View} from "./canvas.js" */
/** @import {Bar} from "./lanes.js" */

/** @typedef {{lane: number, row: number, index: number}} Spot */

// As high as #lane-scroller may be, less its borders.
const LANES_HEIGHT = 758;
export const TALL_ROW = 18;
const LOWEST_ROW = 4;
const LOWEST_LABELLED_ROW = 12;
const LOWEST_LANE = 17;
const LANE_PADDING = 2;
const DIMMED_ALPHA = 0.18;

export class LaneLayout {
  /** @param {number} rowHeight */
  constructor(rowHeight) {
    this.rowHeight = rowHeight;
    /** Where each lane begins, and then where the last ends. */
    this.tops = [0];
    this.height = 0;
    for (const { rows } of lanes) {
      this.height += Math.max(rows.length * rowHeight + 2 * LANE_PADDING, LOWEST_LANE);
      this.tops.push(this.height);
    }
  }

  /** The tallest rows with which every lane is in sight, or else the lowest. */
  static fitted() {
    let layout = new LaneLayout(TALL_ROW);
    while (layout.height > LANES_HEIGHT && layout.rowHeight > LOWEST_ROW) {
      layout = new LaneLayout(layout.rowHeight - 1);
    }
    return layout;
  }

  /**
   * @param {number} lane
   * @param {number} row
   */
  rowTop(lane, row) {
    return this.tops[lane] + LANE_PADDING + row * this.rowHeight;
  }

  /** @param {number} y */
  laneAt(y) {
    const next = this.tops.findIndex((top) => top > y);
    return next < 0 ? lanes.length - 1 : Math.max(next - 1, 0);
  }
}

/** @param {Pen} pen */
function hatchPattern(pen) {
  const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
  const tilePen = /** @type {Pen} */ (tile.getContext("2d"));
  tilePen.fillStyle = themeColour("card");
  tilePen.globalAlpha = 0.55;
  for (let at = 0; at < 6; at++) tilePen.fillRect(at, 5 - at, 1, 1);
  return /** @type {CanvasPattern} */ (pen.createPattern(tile, "repeat"));
}

export class LanePainter {
  /** How many calls were painted, for the note beneath. */
  painted = { single: 0, merged: 0 };

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {View} view
   * @param {LaneLayout} layout
   * @param {number} scrolled
   */
  constructor(canvas, view, layout, scrolled) {
    this.view = view;
    this.layout = layout;
    this.scrolled = scrolled;
    this.height = Math.min(layout.height, LANES_HEIGHT);
    this.barHeight = layout.rowHeight - 1;
    this.pen = freshPen(canvas, this.height);
    this.pen.translate(0, -scrolled);
    this.hatch = hatchPattern(this.pen);
    this.labelColour = themeColour("on-phase");
    this.markColour = themeColour("text");
  }

  /** @param {number} chosenLane */
  paint(chosenLane) {
    const { layout, scrolled, height } = this;
    const inSight = [...lanes.keys()]
      .slice(layout.laneAt(scrolled), layout.laneAt(scrolled + height) + 1);
    for (const lane of inSight) this.paintBackground(lane, lane === chosenLane);
    drawGrid(this.pen, this.view, scrolled, height);
    for (const lane of inSight) {
      lanes[lane].rows.forEach((bars, row) => this.paintRow(bars, layout.rowTop(lane, row)));
    }
  }

  /**
   * @param {number} lane
   * @param {boolean} isChosen
   */
  paintBackground(lane, isChosen) {
    const { pen, view } = this;
    const [top, bottom] = this.layout.tops.slice(lane, lane + 2);
    pen.fillStyle = themeColour(isChosen ? "chosen" : lane % 2 ? "stripe" : "card");
    pen.fillRect(0, top, view.right, bottom - top);
    pen.fillStyle = themeColour("line");
    const endsProcess = lanes[lane + 1]?.process !== lanes[lane].process;
    if (endsProcess) pen.fillRect(0, bottom - 1, view.right, 1);
    pen.fillStyle = themeColour("text");
    const label = view.isNarrow ? lanes[lane].shortName : lanes[lane].name;
    fitText(pen, label, 6, top + Math.min((bottom - top) / 2, 11), view.left - 12);
  }

  /** @param {Bar} bar */
  edges({ start, end }) {
    const { view } = this;
    return [Math.max(view.x(start), view.left), Math.min(view.x(end), view.right)];
  }

  /**
   * @param {Bar[]} bars
   * @param {number} y
   */
  paintRow(bars, y) {
    const { pen } = this;
    const hatched = new Path2D();
    let covered = -Infinity;
    for (const bar of within(bars, this.view)) {
      const [left, right] = this.edges(bar);
      // A thin bar is widened to be seen; in a crowd, true widths blend to the true mix.
      const width = left - covered > 1 ? Math.max(right - left, 1) : right - left;
      covered = left + width;
      if (bar.shares) {
        this.paintShares(bar, left, y, width);
        hatched.rect(left, y, width, this.barHeight);
      } else {
        this.paintCall(bar, left, y, width);
      }
      if (bar.marks & MARK.unfinished && bar.end <= this.view.end) this.paintUnfinished(right, y);
      this.painted[bar.shares ? "merged" : "single"] += bar.calls;
    }
    pen.globalAlpha = 1;
    pen.fillStyle = this.hatch;
    pen.fill(hatched);
  }

  /** @param {number} phase */
  dipIn(phase) {
    this.pen.fillStyle = phaseColour(phase);
    this.pen.globalAlpha = matchesSearch(phase) ? 1 : DIMMED_ALPHA;
  }

  /**
   * @param {Bar} bar
   * @param {number} x
   * @param {number} y
   * @param {number} width
   */
  paintCall({ phase }, x, y, width) {
    const { pen, barHeight } = this;
    this.dipIn(phase);
    pen.fillRect(x, y, width > 3 ? width - 0.7 : width, barHeight);
    if (width < 28 || this.layout.rowHeight < LOWEST_LABELLED_ROW) return;
    pen.fillStyle = this.labelColour;
    fitText(pen, phaseName(phase), x + 4, y + barHeight / 2 + 0.5, width - 8);
  }

  /**
   * Each phase fills as much of the bar's height as it took of its time.
   * @param {Bar} bar
   * @param {number} x
   * @param {number} y
   * @param {number} width
   */
  paintShares({ start, end, shares = [] }, x, y, width) {
    for (const [phase, ns] of shares) {
      const height = (this.barHeight * ns) / (end - start || 1);
      this.dipIn(phase);
      this.pen.fillRect(x, y, width, phase === shares[0][0] ? Math.max(height, 1) : height);
      y += height;
    }
  }

  /**
   * @param {number} right
   * @param {number} y
   */
  paintUnfinished(right, y) {
    const { pen, barHeight } = this;
    const width = Math.max(barHeight / 2, 3);
    pen.globalAlpha = 1;
    pen.fillStyle = this.markColour;
    pen.fill(new Path2D(`M${right - width} ${y}v${barHeight}l${width} ${-barHeight / 2}z`));
  }

  /** @param {Spot} spot */
  outline({ lane, row, index }) {
    const [left, right] = this.edges(lanes[lane].rows[row][index]);
    if (right < left) return;
    this.pen.strokeStyle = themeColour("text");
    this.pen.lineWidth = 1.5;
    this.pen.strokeRect(left, this.layout.rowTop(lane, row), right - left, this.barHeight);
  }
}
