import { trace } from "./data.js";
import { showDetails } from "./details.js";
import { find, findAs } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { announce, searchPhases } from "./state.js";
import { showSummary } from "./summary.js";
import { PhaseTable } from "./table.js";
import { Timeline } from "./timeline.js";

function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const apply = (/** @type {boolean} */ dark) => {
    dataset.theme = dark ? "dark" : "light";
    find("#theme").textContent = dark ? "Light" : "Dark";
    announce("layout");
  };
  system.addEventListener("change", () => apply(system.matches));
  find("#theme").addEventListener("click", () => apply(dataset.theme !== "dark"));
  apply(system.matches);
}

function followSearch() {
  const search = findAs("#search", HTMLInputElement);
  search.addEventListener("input", () => searchPhases(search.value));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.select();
  });
}

function followWidth() {
  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (width !== document.body.clientWidth) requestAnimationFrame(() => announce("layout"));
    width = document.body.clientWidth;
  }).observe(document.body);
}

followTheme();
showSummary();
if (trace.phases.length) {
  followSearch();
  followWidth();
  new PhaseTable();
  showDetails();
  new FlameGraph();
  new Timeline();
} else {
  for (const part of ["nav", "#search", "#phases", "#flame", "#timeline"]) find(part).remove();
  find("#nothing").hidden = false;
}
// The second frame begins once the first is painted. Tests and the benchmark wait for this mark.
requestAnimationFrame(() => requestAnimationFrame(() => performance.mark("drawn")));
