// The timeline's behaviour: zoom, pan, tooltips and keys.
import { beginVisit, followAddress, recall, remember } from "./address.js";
import { bands, describeBar } from "./bands.js";
import { BandLayout, BandPainter, TALL_ROW } from "./bars.js";
import { View, drawRuler } from "./canvas.js";
import { Cursor, spotOf } from "./cursor.js";
import { trace } from "./data.js";
import { find, findAs, hideTooltip, hideTooltipOnBlur, isTouch, showTooltip } from "./dom.js";
import { formatMoment, formatTime } from "./format.js";
import { distanceTo } from "./intervals.js";
import { writeLegend, writeTimelineNote } from "./legend.js";
import { MessageLayer } from "./messages.js";
import { MomentPanel } from "./moments.js";
import { RatePanel } from "./rates.js";
import { unpacked } from "./singles.js";
import { choosePhase, chosenPhase, onChange, onDestination } from "./state.js";
/** @import {Spot} from "./bars.js" */
/** @import {Destination} from "./state.js" */

const POINTER_REACH = 3; // pixels

export class Timeline {
  view = new View();
  fitted = BandLayout.fitted();
  layout = this.fitted;
  scroller = find("#band-scroller");
  canvas = findAs("#bands", HTMLCanvasElement);
  ratePanel = new RatePanel(this.view, () => this.drawSoon());
  momentPanel = new MomentPanel(this.view);
  messages = new MessageLayer();
  cursor = new Cursor();
  /** @type {"coarse" | "fine"} Which bars were last painted. */
  grade = "coarse";
  /** @type {{x: number, moved: boolean} | null} */
  drag = null;
  drawIsDue = false;

  constructor() {
    this.listenToControls();
    this.listenToPointer();
    this.scroller.addEventListener("keydown", (event) => this.onKey(event));
    this.scroller.addEventListener("scroll", () => this.drawSoon());
    hideTooltipOnBlur(this.scroller);
    onChange(["search", "layout", "choice"], () => this.drawSoon());
    onDestination((call) => unpacked.then(() => this.goTo(call)));
    followAddress(() => {
      const [start, end] = recall("view").split("_").map(parseFloat);
      if (start < end) this.view.show(start, end - start, 0);
      else this.view.zoom(0);
      hideTooltip();
      this.draw();
    });
    unpacked.then(() => this.draw());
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
    canvas.addEventListener("pointerleave", (event) => isTouch(event) || hideTooltip());
    canvas.addEventListener("dblclick", () => this.fitCursor());
    for (const target of [canvas, this.ratePanel.canvas, this.momentPanel.values]) {
      target.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    }
  }

  /**
   * After the user has moved the view.
   * @param {boolean} isOneOfMany As in a drag.
   */
  redraw(isOneOfMany = false) {
    const { start, end, span, whole } = this.view;
    remember("view", span < whole ? `${Math.round(start)}_${Math.round(end)}` : "", isOneOfMany);
    this.drawSoon();
  }

  drawSoon() {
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
    this.grade = painter.grade;
    trace.phases[chosenPhase()].slowest.forEach(([, start, span, thread], at) => {
      const spot = spotOf({ phase: chosenPhase(), thread, start, span });
      if (spot) painter.pinSlow(spot, { start, end: start + span }, at + 1);
    });
    if (this.cursor.spot) painter.outline(this.cursor.spot);
    this.messages.draw(this.canvas, view, this.layout, this.scroller.scrollTop);
    drawRuler(findAs("#ruler", HTMLCanvasElement), view);
    this.ratePanel.draw();
    this.momentPanel.draw();

    const [start, end] = [view.start, view.end].map((ns) =>
      formatMoment(ns, view.span / 1000, view.end));
    find("#window").textContent = `${start} to ${end} (${formatTime(Math.round(view.span))})`;
    findAs("#zoom-reset", HTMLButtonElement).disabled = view.span >= view.whole;
    writeLegend(painter);
    writeTimelineNote(painter);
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
    const bars = bands[band].rows[row][this.grade];
    const bar = bars.at(bars.nearest(time));
    const isNear = distanceTo(bar, time) <= POINTER_REACH * view.nsPerPixel;
    return { band, spot: isNear ? { band, row, bar } : null };
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const { drag, view } = this;
    if (drag && (drag.moved || Math.abs(event.x - drag.x) > POINTER_REACH)) {
      view.pan((drag.x - event.x) * view.nsPerPixel);
      this.drag = { x: event.x, moved: true };
      hideTooltip();
      this.redraw(true);
      return;
    }
    const { band, spot } = this.locate(event);
    const message = this.messages.describe(event);
    if (message) showTooltip(...message, event);
    else if (spot) showTooltip(...describeBar(spot.bar, bands[band].name), event);
    else if (event.offsetX < view.left) showTooltip(bands[band].name, [], event);
    else hideTooltip();
  }

  /** @param {PointerEvent} event */
  onClick(event) {
    const { band, spot } = this.locate(event);
    this.cursor.place(spot, this.view);
    if (spot) choosePhase(spot.bar.phase);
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
    this.redraw(true);
  }

  /** @param {Destination} call */
  goTo(call) {
    beginVisit();
    choosePhase(call.phase);
    this.view.show(call.start + call.span / 2, call.span * 1.5);
    this.cursor.place(spotOf(call), this.view);
    find("#timeline").scrollIntoView();
    this.scroller.focus({ preventScroll: true });
    this.revealCursor();
    this.redraw();
  }

  fitCursor() {
    if (!this.cursor.spot) return;
    const { start, end } = this.cursor.spot.bar;
    this.view.show((start + end) / 2, (end - start) * 1.1);
    this.redraw();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { view, cursor } = this;
    const isInView = cursor.spot && !distanceTo(view, cursor.moment);
    const centre = isInView ? cursor.moment : undefined;
    /** @type {Record<string, () => void>} */
    const moves = {
      ArrowLeft: () => cursor.moveAcross(-1, view),
      ArrowRight: () => cursor.moveAcross(1, view),
      Home: () => cursor.moveAcross(-Infinity, view),
      End: () => cursor.moveAcross(Infinity, view),
      ArrowUp: () => cursor.moveDown(-1, view),
      ArrowDown: () => cursor.moveDown(1, view),
    };
    /** @type {Record<string, () => void>} */
    const views = {
      "+": () => view.zoom(2, centre),
      "=": () => view.zoom(2, centre),
      "-": () => view.zoom(0.5, centre),
      Escape: () => view.zoom(0),
      Enter: () => this.fitCursor(),
      ...event.shiftKey && {
        ArrowLeft: () => view.pan(-view.span / 4),
        ArrowRight: () => view.pan(view.span / 4),
      },
    };
    const act = views[event.key] ?? moves[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    hideTooltip();
    act();
    if (!(event.key in views)) this.revealCursor();
    this.redraw(event.repeat);
  }

  /** Moves the view, the bands and the page as far as that takes. */
  revealCursor() {
    const { view, scroller, cursor: { spot, moment } } = this;
    if (!spot) return;
    const { bar } = spot;
    const time = Math.min(Math.max(moment, bar.start), bar.end);
    if (distanceTo(view, time)) view.show(time, view.span);
    const y = this.layout.rowTop(spot.band, spot.row);
    const lowest = y + 2 * TALL_ROW - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), y - TALL_ROW);
    const inWindow = () => scroller.getBoundingClientRect().top + y - scroller.scrollTop;
    const [top, bottom] = [find("header").offsetHeight + TALL_ROW, innerHeight - 2 * TALL_ROW];
    scrollBy(0, inWindow() - Math.min(Math.max(inWindow(), top), bottom));
    showTooltip(...describeBar(bar, bands[spot.band].name),
      { x: scroller.getBoundingClientRect().left + view.x(time), y: inWindow() + 4 });
  }
}
