// Lays out and paints the bands. Only those that are scrolled into sight are painted.
import { drawGrid, fitText, freshPen, themeColour } from "./canvas.js";
import { phaseName } from "./data.js";
import { MARK, bands, within } from "./bands.js";
import { matchesSearch, phaseColour } from "./state.js";
/** @import {Pen, View} from "./canvas.js" */
/** @import {Bar, Interval} from "./bands.js" */

/** @typedef {{band: number, row: number, index: number}} Spot */

// As high as #band-scroller may be, less its borders.
const BANDS_HEIGHT = 758;
export const TALL_ROW = 18;
const LOWEST_ROW = 4;
const LOWEST_LABELLED_ROW = 12;
const LOWEST_BAND = 17;
const BAND_PADDING = 2;
const DIMMED_ALPHA = 0.18;
const PALEST_CROWD = 0.65;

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
    const next = this.tops.findIndex((top) => top > y);
    return next < 0 ? bands.length - 1 : Math.max(next - 1, 0);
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
  /** How many calls were painted, for the note beneath. */
  painted = { single: 0, merged: 0 };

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
    for (const band of inSight) {
      bands[band].rows.forEach((bars, row) => this.paintRow(bars, layout.rowTop(band, row)));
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
   * @param {Bar[]} bars
   * @param {number} y
   */
  paintRow(bars, y) {
    const inView = within(bars, this.view);
    /** @type {Map<number, Bar[]>} Those thinner than a pixel, by their column. */
    const crowds = new Map();
    for (const bar of inView) {
      const [left, right] = this.edges(bar);
      const column = Math.floor(left);
      if (right - left < 1) crowds.get(column)?.push(bar) ?? crowds.set(column, [bar]);
      else if (bar.shares) this.paintShares(bar.shares, bar.end - bar.start, left, y, right - left);
      else this.paintCall(bar, left, y, right - left);
      this.painted[bar.shares ? "merged" : "single"] += bar.calls;
    }
    for (const [column, crowd] of crowds) this.paintCrowd(crowd, column, y);
    this.pen.globalAlpha = 1;
    this.paintHatching(inView.filter(({ shares }) => shares), y);
    for (const { end } of inView.filter(({ marks }) => marks & MARK.unfinished)) {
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
    fitText(pen, phaseName(phase), x + 4, y + barHeight / 2 + 0.5, width - 8);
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

  /** @param {Spot} spot */
  outline({ band, row, index }) {
    const [left, right] = this.edges(bands[band].rows[row][index]);
    if (right < left) return;
    this.pen.strokeStyle = themeColour("text");
    this.pen.lineWidth = 1.5;
    this.pen.strokeRect(left, this.layout.rowTop(band, row), right - left, this.barHeight);
  }
}
