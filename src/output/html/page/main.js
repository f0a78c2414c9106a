import { followAddress, recall, remember } from "./address.js";
import { bands } from "./bands.js";
import { trace } from "./data.js";
import { showDetails } from "./details.js";
import { find, findAs, html } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { announce, searchPhases } from "./state.js";
import { showSummary } from "./summary.js";
import { PhaseTable } from "./table.js";
import { Timeline } from "./timeline.js";
import { showWaits } from "./waits.js";

function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const apply = () => {
    const isDark = recall("theme") ? recall("theme") === "dark" : system.matches;
    dataset.theme = isDark ? "dark" : "light";
    find("#theme").textContent = isDark ? "Light" : "Dark";
    announce("layout");
  };
  system.addEventListener("change", apply);
  find("#theme").addEventListener("click", () => {
    remember("theme", dataset.theme === "dark" ? "light" : "dark");
    apply();
  });
  followAddress(apply);
}

/** @param {PhaseTable} table */
function followSearch(table) {
  const search = findAs("#search", HTMLInputElement);
  search.addEventListener("input", () => {
    remember("search", search.value);
    searchPhases(search.value);
  });
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    table.chooseFirst();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.select();
  });
  followAddress(() => {
    search.value = recall("search");
    searchPhases(search.value);
  });
}

/** The address is taken, so links to the sections only scroll. */
function followLinks() {
  for (const link of find("nav").querySelectorAll("a")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      find(link.hash).scrollIntoView();
    });
  }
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
showWaits();
if (trace.phases.length) {
  followSearch(new PhaseTable());
  followLinks();
  followWidth();
  showDetails();
  new FlameGraph();
  if (bands.length) {
    new Timeline();
  } else {
    find("#timeline").replaceChildren(find("#timeline-title"), html("p", { class: "placeholder" },
      "This trace has only totals. For a timeline, record with a size for keep, such as 64M."));
  }
} else {
  for (const part of ["nav", "#search", "#phases", "#flame", "#timeline"]) find(part).remove();
  find("#nothing").hidden = false;
}
