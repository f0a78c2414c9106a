// The timeline's behaviour: zoom, pan, tooltips and keys.
import { BandLayout, BandPainter, TALL_ROW } from "./bars.js";
import { View, drawRuler } from "./canvas.js";
import { trace } from "./data.js";
import { find, findAs, hideTooltip, showTooltip } from "./dom.js";
import { formatMoment, formatTime, formatWhole, plural } from "./format.js";
import { describeBar, distanceTo, bands, nearestBar } from "./bands.js";
import { RatePanel } from "./rates.js";
import { choosePhase, onChange } from "./state.js";
/** @import {Spot} from "./bars.js" */

const POINTER_REACH = 3; // pixels

/** @param {Spot} spot */
function barAt({ band, row, index }) {
  return bands[band].rows[row][index];
}

/** What the page lacks, whatever is in view. */
function timelineOmissions() {
  const sentences = [];
  const deepCalls = bands.reduce((sum, band) => sum + band.deepCalls, 0);
  if (deepCalls) {
    sentences.push(`Left out: ${plural(deepCalls, "call")} nested below a band's last row.`);
  }
  if (trace.bandsLeftOut) {
    sentences.push(`Left out: ${plural(trace.bandsLeftOut, "thread")}, those with the fewest ` +
      "events; the table and the flame graph include them.");
  }
  const idle = trace.run.threads - bands.length - trace.bandsLeftOut;
  if (idle) sentences.push(`${plural(idle, "thread")} made no call.`);
  return sentences;
}

export class Timeline {
  view = new View();
  fitted = BandLayout.fitted();
  layout = this.fitted;
  scroller = find("#band-scroller");
  canvas = findAs("#bands", HTMLCanvasElement);
  ratePanel = new RatePanel(this.view, () => this.redraw());
  /** @type {Spot | null} The bar that was last clicked, or reached by key. */
  cursor = null;
  /** @type {{x: number, moved: boolean} | null} */
  drag = null;
  drawIsDue = false;

  constructor() {
    this.listenToControls();
    this.listenToPointer();
    this.scroller.addEventListener("keydown", (event) => this.onKey(event));
    this.scroller.addEventListener("scroll", () => this.redraw());
    this.scroller.addEventListener("blur", hideTooltip);
    onChange(["search", "layout"], () => this.redraw());
    this.draw();
  }

  listenToControls() {
    const tall = findAs("#tall", HTMLInputElement);
    find("#tall-choice").hidden = this.fitted.rowHeight === TALL_ROW;
    const actions = {
      "#zoom-in": () => this.view.zoom(2),
      "#zoom-out": () => this.view.zoom(0.5),
      "#zoom-reset": () => this.view.zoom(0),
      "#tall": () => (this.layout = tall.checked ? new BandLayout(TALL_ROW) : this.fitted),
    };
    for (const [selector, act] of Object.entries(actions)) {
      find(selector).addEventListener("click", () => {
        act();
        this.redraw();
      });
    }
  }

  listenToPointer() {
    const { canvas } = this;
    canvas.addEventListener("pointerdown", (event) => {
      this.drag = { x: event.x, moved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => this.onMove(event));
    canvas.addEventListener("pointerup", (event) => this.drag?.moved || this.onClick(event));
    canvas.addEventListener("lostpointercapture", () => (this.drag = null));
    canvas.addEventListener("mouseleave", hideTooltip);
    canvas.addEventListener("dblclick", () => this.fitCursor());
    for (const target of [canvas, this.ratePanel.canvas]) {
      target.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    }
  }

  redraw() {
    if (!this.drawIsDue) requestAnimationFrame(() => this.draw());
    this.drawIsDue = true;
  }

  draw() {
    const { view } = this;
    this.drawIsDue = false;
    find("#band-extent").style.height = `${this.layout.height}px`;
    view.resize(this.scroller.clientWidth, bands.map(({ name }) => name));
    const painter = new BandPainter(this.canvas, view, this.layout, this.scroller.scrollTop);
    painter.paint(this.ratePanel.band);
    if (this.cursor) painter.outline(this.cursor);
    drawRuler(findAs("#ruler", HTMLCanvasElement), view);
    this.ratePanel.draw();

    const [start, end] = [view.start, view.end].map((ns) =>
      formatMoment(ns, view.span / 1000, view.end));
    find("#window").textContent = `${start} to ${end} (${formatTime(Math.round(view.span))})`;
    findAs("#zoom-reset", HTMLButtonElement).disabled = view.span >= view.whole;
    this.writeNote(painter.painted);
  }

  /** @param {{single: number, merged: number}} painted */
  writeNote({ single, merged }) {
    const grain = Math.max(...bands.map((band) => band.grain));
    const inView = `${plural(bands.length, "band")}. In view: ${plural(single, "single call")}`;
    find("#timeline-note").textContent = [
      merged ? `${inView}, and ${formatWhole(merged)} merged into hatched bars, where each phase ` +
        `fills its share of the time. Only calls under ${formatTime(grain)} are merged.`
        : `${inView}, none merged.`,
      ...timelineOmissions(),
    ].join(" ");
  }

  /**
   * @param {MouseEvent} event
   * @returns {{band: number, spot: Spot | null}}
   */
  locate({ offsetX, offsetY }) {
    const { view, layout } = this;
    const y = offsetY + this.scroller.scrollTop;
    const band = layout.bandAt(y);
    const row = Math.floor((y - layout.rowTop(band, 0)) / layout.rowHeight);
    if (offsetX < view.left || !bands[band].rows[row]) return { band, spot: null };
    const time = view.time(offsetX);
    const spot = { band, row, index: nearestBar(bands[band].rows[row], time) };
    const isNear = distanceTo(barAt(spot), time) <= POINTER_REACH * view.nsPerPixel;
    return { band, spot: isNear ? spot : null };
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const { drag, view } = this;
    if (drag && (drag.moved || Math.abs(event.x - drag.x) > POINTER_REACH)) {
      view.pan((drag.x - event.x) * view.nsPerPixel);
      this.drag = { x: event.x, moved: true };
      hideTooltip();
      this.redraw();
      return;
    }
    const { band, spot } = this.locate(event);
    if (spot) showTooltip(...describeBar(barAt(spot), bands[band].name), event);
    else if (event.offsetX < view.left) showTooltip(bands[band].name, [], event);
    else hideTooltip();
  }

  /** @param {PointerEvent} event */
  onClick(event) {
    const { band, spot } = this.locate(event);
    this.cursor = spot;
    if (spot) choosePhase(barAt(spot).phase);
    if (event.offsetX < this.view.left) this.ratePanel.toggleBand(band);
    this.onMove(event); // A touch screen has no hover, so a tap shows the tooltip.
    this.redraw();
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    const { view } = this;
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (event.ctrlKey || event.metaKey) {
      const turn = Math.max(Math.min(event.deltaY, 40), -40);
      view.zoom(Math.exp(-turn / 100), view.time(Math.max(event.offsetX, view.left)));
    } else if (sideways) {
      view.pan((event.deltaX || event.deltaY) * view.nsPerPixel);
    } else {
      return;
    }
    event.preventDefault();
    hideTooltip();
    this.redraw();
  }

  fitCursor() {
    if (!this.cursor) return;
    const { start, end } = barAt(this.cursor);
    this.view.show((start + end) / 2, (end - start) * 1.1);
    this.redraw();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { view } = this;
    /** @type {Record<string, () => void>} */
    const actions = {
      "+": () => view.zoom(2, this.cursorTime()),
      "=": () => view.zoom(2, this.cursorTime()),
      "-": () => view.zoom(0.5, this.cursorTime()),
      Escape: () => view.zoom(0),
      Enter: () => this.fitCursor(),
      ArrowLeft: () => (event.shiftKey ? view.pan(-view.span / 4) : this.moveCursor(-1, 0)),
      ArrowRight: () => (event.shiftKey ? view.pan(view.span / 4) : this.moveCursor(1, 0)),
      ArrowUp: () => this.moveCursor(0, -1),
      ArrowDown: () => this.moveCursor(0, 1),
    };
    if (!(event.key in actions) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    hideTooltip();
    actions[event.key]();
    this.redraw();
  }

  /** The middle of what is in view of the cursor's bar, or else of the view. */
  cursorTime() {
    const { view } = this;
    const bar = this.cursor ? barAt(this.cursor) : view;
    const [start, end] = [Math.max(bar.start, view.start), Math.min(bar.end, view.end)];
    return start <= end ? (start + end) / 2 : view.start + view.span / 2;
  }

  /**
   * @param {number} across
   * @param {number} down
   */
  moveCursor(across, down) {
    let { band, row, index } =
      this.cursor ?? { band: 0, row: 0, index: nearestBar(bands[0].rows[0], this.view.start) };
    if (this.cursor && bands[band].rows[row][index + across]) index += across;
    if (this.cursor && down) {
      if (bands[band].rows[row + down]) {
        row += down;
      } else if (bands[band + down]) {
        band += down;
        row = down > 0 ? 0 : bands[band].rows.length - 1;
      }
      index = nearestBar(bands[band].rows[row], this.cursorTime());
    }
    this.cursor = { band, row, index };
    this.reveal(this.cursor);
  }

  /** @param {Spot} spot */
  reveal(spot) {
    const { view, scroller } = this;
    const bar = barAt(spot);
    if (bar.end < view.start || bar.start > view.end) view.show(bar.start, view.span);
    const y = this.layout.rowTop(spot.band, spot.row);
    const lowest = y + 2 * TALL_ROW - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), y - TALL_ROW);
    const { left, top } = scroller.getBoundingClientRect();
    showTooltip(...describeBar(bar, bands[spot.band].name),
      { x: left + view.x(this.cursorTime()), y: top + y - scroller.scrollTop + 4 });
  }
}
