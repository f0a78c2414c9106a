// Who waits for whom.
import { trace } from "./data.js";
import { find, html } from "./dom.js";
import { commandLine, formatExact, formatTime, formatWhole } from "./format.js";

export function showWaits() {
  if (!trace.waits.length) {
    for (const part of ["#waits", 'nav a[href="#waits"]']) find(part).remove();
    return;
  }
  const longest = trace.waits[0][2];
  find("#waits tbody").replaceChildren(...trace.waits.map(
    ([rank, waitedFor, ns, times, why, call, phase]) => html("tr", {},
      html("td", {}, `${rank}`),
      html("td", {}, `${waitedFor}`),
      html("td", { title: formatExact(ns) }, formatTime(ns),
        html("meter", { value: ns, max: longest, "aria-hidden": "true" })),
      html("td", {}, formatWhole(times)),
      ...[why, call, phase].map((text) => html("td", { class: "words" }, text)))));
  find("#waits-note").textContent = trace.waitsLeftOut
    ? `For ${formatWhole(trace.waitsLeftOut)} more: ${commandLine("waits", trace.run.trace, "")}`
    : "";
}
