// Lays out and paints the bands. Only those that are scrolled into sight are painted.
import { drawGrid, fitText, freshPen, themeColour } from "./canvas.js";
import { bands } from "./bands.js";
import { FLAG } from "./data.js";
import { bisect } from "./intervals.js";
import { shortName } from "./names.js";
import { matchesSearch, phaseColour } from "./state.js";
/** @import {Pen, View} from "./canvas.js" */
/** @import {Bar} from "./bands.js" */
/** @import {Interval} from "./intervals.js" */

/** @typedef {{band: number, row: number, bar: Bar}} Spot */

// As high as #band-scroller may be, less its borders.
const BANDS_HEIGHT = 758;
export const TALL_ROW = 18;
const LOWEST_ROW = 4;
const LOWEST_LABELLED_ROW = 12;
const LOWEST_BAND = 17;
const BAND_PADDING = 2;
const DIMMED_ALPHA = 0.18;
const PALEST_CROWD = 0.65;
const MOST_FINE_BARS = 30000; // that are painted at once

export class BandLayout {
  /** @param {number} rowHeight */
  constructor(rowHeight) {
    this.rowHeight = rowHeight;
    /** Where each band begins, and then where the last ends. */
    this.tops = [0];
    this.height = 0;
    for (const { rows } of bands) {
      this.height += Math.max(rows.length * rowHeight + 2 * BAND_PADDING, LOWEST_BAND);
      this.tops.push(this.height);
    }
  }

  /** The tallest rows with which every band is in sight, or else the lowest that save room. */
  static fitted() {
    let layout = new BandLayout(TALL_ROW);
    while (layout.height > BANDS_HEIGHT && layout.rowHeight > LOWEST_ROW) {
      const lower = new BandLayout(layout.rowHeight - 1);
      if (lower.height === layout.height) break;
      layout = lower;
    }
    return layout;
  }

  /**
   * @param {number} band
   * @param {number} row
   */
  rowTop(band, row) {
    return this.tops[band] + BAND_PADDING + row * this.rowHeight;
  }

  /** @param {number} y */
  bandAt(y) {
    return Math.max(bisect(bands.length, (band) => this.tops[band] <= y) - 1, 0);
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

export class BandPainter {
  /** What was painted, for the note and the legend beneath. */
  painted = { single: 0, merged: 0, hatched: false, unfinished: false, paused: false };
  /** @type {Map<number, number>} The pixels of each phase. */
  widths = new Map();
  /** @type {"coarse" | "fine"} */
  grade = "coarse";

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {View} view
   * @param {BandLayout} layout
   * @param {number} scrolled
   */
  constructor(canvas, view, layout, scrolled) {
    this.view = view;
    this.layout = layout;
    this.scrolled = scrolled;
    this.height = Math.min(layout.height, BANDS_HEIGHT);
    this.barHeight = layout.rowHeight - 1;
    this.pen = freshPen(canvas, this.height);
    this.pen.translate(0, -scrolled);
    this.hatch = hatchPattern(this.pen);
    this.labelColour = themeColour("on-phase");
    this.markColour = themeColour("text");
  }

  /** @param {number} chosenBand */
  paint(chosenBand) {
    const { layout, scrolled, height } = this;
    const inSight = [...bands.keys()]
      .slice(layout.bandAt(scrolled), layout.bandAt(scrolled + height) + 1);
    for (const band of inSight) this.paintBackground(band, band === chosenBand);
    drawGrid(this.pen, this.view, scrolled, height);
    const rows = inSight
      .flatMap((band) => bands[band].rows.map((row, at) => ({ row, y: layout.rowTop(band, at) })))
      .filter(({ y }) => y + layout.rowHeight > scrolled && y < scrolled + height);
    const ranges = rows.map(({ row }) => row.fine.range(this.view));
    const fineBars = ranges.reduce((sum, [first, after]) => sum + after - first, 0);
    this.grade = fineBars <= MOST_FINE_BARS ? "fine" : "coarse";
    for (const { row, y } of rows) this.paintRow(row[this.grade].within(this.view), y);
    for (const band of inSight) this.paintPauses(band);
  }

  /**
   * A veil with a line above it, fainter where many short pauses were merged.
   * @param {number} band
   */
  paintPauses(band) {
    const { pen } = this;
    const [top, bottom] = this.layout.tops.slice(band, band + 2);
    pen.fillStyle = themeColour("muted");
    for (const [start, end, pausedNs] of bands[band].pauses) {
      const [left, right] = this.edges({ start, end });
      if (right < left) continue;
      pen.globalAlpha = (0.4 * pausedNs) / (end - start);
      pen.fillRect(left, top, right - left, bottom - top);
      pen.globalAlpha = 1;
      pen.fillRect(left, top, Math.max(right - left, 1), 2);
      this.painted.paused = true;
    }
  }

  /**
   * @param {number} band
   * @param {boolean} isChosen
   */
  paintBackground(band, isChosen) {
    const { pen, view } = this;
    const [top, bottom] = this.layout.tops.slice(band, band + 2);
    pen.fillStyle = themeColour(isChosen ? "chosen" : band % 2 ? "stripe" : "card");
    pen.fillRect(0, top, view.right, bottom - top);
    pen.fillStyle = themeColour("line");
    const endsProcess = bands[band + 1]?.process !== bands[band].process;
    if (endsProcess) pen.fillRect(0, bottom - 1, view.right, 1);
    pen.fillStyle = themeColour("text");
    const label = view.isNarrow ? bands[band].shortName : bands[band].name;
    fitText(pen, label, 6, top + Math.min((bottom - top) / 2, 11), view.left - 12);
  }

  /** @param {Interval} interval */
  edges({ start, end }) {
    const { view } = this;
    return [Math.max(view.x(start), view.left), Math.min(view.x(end), view.right)];
  }

  /**
   * @param {Bar[]} inView
   * @param {number} y
   */
  paintRow(inView, y) {
    /** @type {Map<number, Bar[]>} Those thinner than a pixel, by their column. */
    const crowds = new Map();
    for (const bar of inView) {
      const [left, right] = this.edges(bar);
      const column = Math.floor(left);
      const { start, end } = bar.whole ?? bar;
      if (right - left < 1) crowds.get(column)?.push(bar) ?? crowds.set(column, [bar]);
      else if (bar.shares) this.paintShares(bar.shares, end - start, left, y, right - left);
      else this.paintCall(bar, left, y, right - left);
      this.painted[bar.shares ? "merged" : "single"] += bar.calls;
      this.painted.hatched ||= bar.shares !== undefined;
      this.widths.set(bar.phase, (this.widths.get(bar.phase) ?? 0) + right - left);
    }
    for (const [column, crowd] of crowds) this.paintCrowd(crowd, column, y);
    this.pen.globalAlpha = 1;
    this.paintHatching(inView.filter(({ shares }) => shares), y);
    for (const { end } of inView.filter(({ flags }) => flags & FLAG.unfinished)) {
      this.painted.unfinished = true;
      this.paintUnfinished(this.view.x(end), y);
    }
  }

  /**
   * Paints all the bars in one column of pixels at once, paler the less time they fill.
   * @param {Bar[]} crowd
   * @param {number} x
   * @param {number} y
   */
  paintCrowd(crowd, x, y) {
    /** @type {Map<number, number>} */
    const times = new Map();
    let busy = 0;
    for (const { start, end, phase, shares } of crowd) {
      for (const [part, ns] of shares ?? [[phase, end - start]]) {
        times.set(part, (times.get(part) ?? 0) + (ns || 1));
        busy += ns || 1;
      }
    }
    const strength = Math.min(PALEST_CROWD + busy / this.view.nsPerPixel, 1);
    this.paintShares([...times], busy, x, y, 1, strength);
  }

  /**
   * @param {Bar[]} merged
   * @param {number} y
   */
  paintHatching(merged, y) {
    this.pen.fillStyle = this.hatch;
    for (let first = 0, last = 0; first < merged.length; first = ++last) {
      while (merged[last + 1]?.start - merged[last].end < this.view.nsPerPixel) last++;
      const [left, right] = this.edges({ start: merged[first].start, end: merged[last].end });
      if (right - left >= 1) this.pen.fillRect(left, y, right - left, this.barHeight);
    }
  }

  /** @param {number} phase */
  dipIn(phase, strength = 1) {
    this.pen.fillStyle = phaseColour(phase);
    this.pen.globalAlpha = matchesSearch(phase) ? strength : DIMMED_ALPHA;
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
    fitText(pen, shortName(phase), x + 4, y + barHeight / 2 + 0.5, width - 8);
  }

  /**
   * Each phase fills as much of the height as it took of `whole`, always in the same order.
   * @param {[phase: number, ns: number][]} shares
   * @param {number} whole
   * @param {number} x
   * @param {number} y
   * @param {number} width
   */
  paintShares(shares, whole, x, y, width, strength = 1) {
    for (const [phase, ns] of [...shares].sort(([a], [b]) => a - b)) {
      const height = (this.barHeight * ns) / whole;
      this.dipIn(phase, strength);
      this.pen.fillRect(x, y, width, Math.max(height, 0.5));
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
    pen.fillStyle = this.markColour;
    pen.fill(new Path2D(`M${right - width} ${y}v${barHeight}l${width} ${-barHeight / 2}z`));
  }

  /**
   * A numbered pin, which can be seen however short the call is.
   * @param {Spot} spot
   * @param {Interval} call
   * @param {number} rank
   */
  pinSlow({ band, row }, call, rank) {
    const { pen, view } = this;
    const [left, right] = this.edges(call);
    if (right < left) return;
    const x = Math.min(Math.max(right - 9, (left + right) / 2, view.left + 7), view.right - 7);
    const y = Math.max(this.layout.rowTop(band, row) + this.barHeight / 2, 7);
    pen.fillStyle = themeColour("slow");
    pen.fillRect(left, this.layout.rowTop(band, row) + this.barHeight - 1, right - left, 2);
    pen.fill(new Path2D(`M${x - 6.5} ${y}a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0 -13 0`));
    pen.fillStyle = themeColour("card");
    pen.fillText(`${rank}`, x - 3, y + 0.5);
  }

  /** @param {Spot} spot */
  outline({ band, row, bar }) {
    const [left, right] = this.edges(bar);
    if (right < left) return;
    this.pen.strokeStyle = themeColour("text");
    this.pen.lineWidth = 1.5;
    this.pen.strokeRect(left, this.layout.rowTop(band, row), right - left, this.barHeight);
  }
}
