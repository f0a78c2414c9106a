// The ranks' messages, as arrows between the bands.
import { bands, lanes } from "./bands.js";
import { themeColour } from "./canvas.js";
import { trace } from "./data.js";
import { find } from "./dom.js";
import { commandLine, formatExact, formatMoment, formatWhole, plural } from "./format.js";
/** @import {BandLayout} from "./bars.js" */
/** @import {Pen, View} from "./canvas.js" */
/** @import {Message} from "./data.js" */
/** @import {Fact} from "./dom.js" */
/** @typedef {{x: number, y: number}} Point */

const MOST_ARROWS = 300;
const ARROW_REACH = 3; // pixels

/**
 * @param {Point} point
 * @param {{from: Point, to: Point}} arrow
 */
function distanceToArrow({ x, y }, { from, to }) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const share = Math.min(Math.max(along, 0), 1);
  return Math.hypot(x - from.x - share * dx, y - from.y - share * dy);
}

export class MessageLayer {
  /** @type {{from: Point, to: Point, message: Message}[]} Those that were drawn last. */
  arrows = [];

  /**
   * @param {HTMLCanvasElement} canvas With the bands painted on it.
   * @param {View} view
   * @param {BandLayout} layout
   * @param {number} scrolled
   */
  draw(canvas, view, layout, scrolled) {
    const inView = trace.messages.filter(([start, span, from, , to]) =>
      start <= view.end && start + span >= view.start && lanes.has(from) && lanes.has(to));
    /** @type {(time: number, thread: number, level: number) => Point} */
    const place = (time, thread, level) => {
      const { band = 0, levels = [] } = lanes.get(thread) ?? {};
      const own = bands[band].rows.indexOf(levels[level]);
      const row = own < 0 ? bands[band].rows.length - 1 : own;
      return { x: view.x(time), y: layout.rowTop(band, row) + layout.rowHeight / 2 - scrolled };
    };
    this.arrows = inView.length > MOST_ARROWS ? [] : inView.map((message) => {
      const [start, span, fromThread, fromLevel, toThread, toLevel] = message;
      const from = place(start, fromThread, fromLevel);
      return { from, to: place(start + span, toThread, toLevel), message };
    });
    this.paint(/** @type {Pen} */ (canvas.getContext("2d")), view, canvas.clientHeight);
    this.writeNote(inView.length);
  }

  /**
   * @param {Pen} pen
   * @param {View} view
   * @param {number} height
   */
  paint(pen, view, height) {
    pen.save();
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clip(new Path2D(`M${view.left} 0H${view.right}V${height}H${view.left}z`));
    pen.strokeStyle = pen.fillStyle = themeColour("text");
    pen.lineWidth = pen.globalAlpha = 1;
    for (const { from, to } of this.arrows) {
      pen.stroke(new Path2D(`M${from.x} ${from.y}L${to.x} ${to.y}`));
      pen.save();
      pen.translate(to.x, to.y);
      pen.rotate(Math.atan2(to.y - from.y, to.x - from.x));
      pen.fill(new Path2D("M0 0l-7 -3v6z"));
      pen.restore();
    }
    pen.restore();
  }

  /** @param {number} inView */
  writeNote(inView) {
    const command = commandLine("html", trace.run.trace, "--window FROM:TO -o FILE");
    find("#message-note").textContent = [
      this.arrows.length && `Arrows show ${plural(inView, "message")}.`,
      inView > MOST_ARROWS && `Zoom in to see the ${plural(inView, "message")} here.`,
      trace.messagesLeftOut && "The page holds the latest messages and those awaited longest. " +
        `For the other ${formatWhole(trace.messagesLeftOut)}: ${command}`,
    ].filter(Boolean).join(" ");
  }

  /**
   * @param {MouseEvent} event
   * @returns {[title: string, facts: Fact[]] | null}
   */
  describe({ offsetX: x, offsetY: y }) {
    const near = this.arrows.find((arrow) => distanceToArrow({ x, y }, arrow) <= ARROW_REACH);
    if (!near) return null;
    const [start, span, from, , to, , bytes, tag] = near.message;
    const name = (/** @type {number} */ thread) => bands[lanes.get(thread)?.band ?? 0].name;
    return ["Message", [["From", name(from)], ["To", name(to)], ["Bytes", formatWhole(bytes)],
      ["Tag", `${tag}`], ["Sent", formatMoment(start, 1)], ["Received after", formatExact(span)]]];
  }
}
