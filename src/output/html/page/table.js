// The phase table.
import { followAddress, recall, remember } from "./address.js";
import { counters, trace } from "./data.js";
import { find, html } from "./dom.js";
import { atLeast, formatMetric, formatRatio, formatShare, formatTime } from "./format.js";
import { formatWhole, plural } from "./format.js";
import { choosePhase, chosenPhase, matchesSearch, onChange } from "./state.js";
import { phaseColour, phaseLabel } from "./state.js";
/** @import {Figure, Phase} from "./data.js" */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} help
 * @property {(phase: Phase) => Figure} value
 * @property {(value: Figure) => string} format
 * @property {(phase: Phase) => string} exact
 * @property {boolean} [hasMeter]
 * @property {boolean} [mayBeLowerBound]
 * @property {(phase: Phase) => string} [text] In place of its value.
 * @property {number} [flagAbove]
 */

// Laying out thousands of rows would hold up the page, so they come as the table is scrolled.
const ROWS_AT_ONCE = 40;
const MOST_LISTED = 2000; // as in page.c

/**
 * @param {string} title
 * @param {string} help
 * @param {(phase: Phase) => Figure} value
 * @param {(value: Figure) => string} format
 * @returns {Column}
 */
function makeColumn(title, help, value, format, unit = "") {
  const exact = (/** @type {Phase} */ phase) =>
    value(phase) === null ? "not measured" : `${formatWhole(value(phase))} ${unit}`.trim();
  return { title, help, value, format, exact };
}

/** @param {number} index */
function metricColumns(index) {
  const metric = trace.metrics[index];
  const format = (/** @type {Figure} */ value) => formatMetric(value, metric);
  const unit = metric.isTime ? "ns" : "";
  return [
    makeColumn("Inclusive", "With the calls inside it; recursion is counted once",
      (phase) => phase.inclusive[index], format, unit),
    makeColumn("Exclusive", "Without the calls inside it",
      (phase) => phase.exclusive[index], format, unit),
  ].map((column) => ({ ...column, hasMeter: index === 0, mayBeLowerBound: index === 0 }));
}

/** @returns {Column} */
function overheadColumn() {
  return {
    ...makeColumn("Overhead", "The tracer's estimated share of the inclusive time",
      (phase) => phase.overhead, formatShare, "ns"),
    value: (phase) => phase.overheadShare,
    flagAbove: 0.5,
  };
}

function acrossGroups() {
  const { unit } = trace.run;
  const figure = (/** @type {0 | 1 | 2 | 3 | 4} */ at) =>
    (/** @type {Phase} */ { across }) => across?.[at] ?? null;
  /** @type {(title: string, help: string, at: 3 | 4) => Column} */
  const share = (title, help, at) => ({ title, help, value: figure(at), format: formatShare,
    exact: (phase) => formatShare(figure(at)(phase)) });
  const slowest = (/** @type {Phase} */ { across }) => across?.[5] ?? formatWhole(null);
  const columns = [
    makeColumn("Least", `Of one ${unit}'s inclusive time`, figure(0), formatTime, "ns"),
    makeColumn("Mean", `Of one ${unit}'s inclusive time`, figure(1), formatTime, "ns"),
    makeColumn("Most", `Of one ${unit}'s inclusive time`, figure(2), formatTime, "ns"),
    { ...makeColumn("Slowest", `The ${unit} with the most`, figure(2), formatTime),
      text: slowest, exact: slowest },
    share("Imbalance", "How far the most is above the mean", 3),
    share("By call", "The same, call by call, which finds a straggler that moves", 4),
  ];
  return trace.phases.some(({ across }) => across) ? [{ title: `Across ${unit}s`, columns }] : [];
}

/** @returns {{title: string, columns: Column[]}[]} */
function columnGroups() {
  const calls = [makeColumn("Calls", "With the unfinished", (phase) => phase.calls, formatWhole)];
  if (trace.phases.some((phase) => phase.throttled)) {
    calls.push(makeColumn("Throttled", "Only counted; their time is in their callers'",
      (phase) => phase.throttled, formatWhole));
  }
  if (trace.phases.some((phase) => phase.unfinished)) {
    const unfinished = makeColumn("Unfinished", "Never ended; not in min, median and p99",
      (phase) => phase.unfinished, formatWhole);
    calls.push({ ...unfinished, flagAbove: 0 });
  }
  if (trace.phases.some((phase) => phase.uncounted)) {
    calls.push(makeColumn("Uncounted", "Unfinished calls that the counters leave out",
      (phase) => phase.uncounted, formatWhole));
  }
  const time = metricColumns(0);
  const max = makeColumn("Max", "The longest call, finished or not", (phase) => phase.max,
    formatTime, "ns");
  const ratios = Object.keys(trace.phases[0].ratios).map((name) => ({
    ...makeColumn(name, "From the inclusive counts", (phase) => phase.ratios[name], formatRatio),
    exact: (/** @type {Phase} */ phase) => `${phase.ratios[name] ?? "not measured"}`,
  }));
  return [
    { title: "", columns: calls },
    { title: "Time", columns: trace.run.overhead === null ? time : [...time, overheadColumn()] },
    ...acrossGroups(),
    {
      title: "One call",
      columns: [
        makeColumn("Min", "The shortest finished call", (phase) => phase.min, formatTime, "ns"),
        makeColumn("Median", "Within 1%", (phase) => phase.p50, formatTime, "ns"),
        makeColumn("p99", "The 99th percentile, within 1%", (phase) => phase.p99, formatTime, "ns"),
        { ...max, mayBeLowerBound: true },
      ],
    },
    ...(ratios.length ? [{ title: "Derived", columns: ratios }] : []),
    ...counters.map(({ name }, index) => ({ title: name, columns: metricColumns(index + 1) })),
  ];
}

export class PhaseTable {
  groups = columnGroups();
  columns = this.groups.flatMap((group) => group.columns);
  body = find("#table tbody");
  /** @type {number[]} The phases that match the search, sorted. */
  listed = [];
  /** @type {Column | null} Null is the name. */
  sortedBy = this.groups[1].columns[0];
  descending = true;
  /** @type {Map<Column | null, HTMLElement>} */
  headings = new Map();

  constructor() {
    find("#table thead").append(this.groupRow(), this.headingRow());
    const scroller = find("#table-scroller");
    scroller.addEventListener("scroll", () => {
      if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) this.addRows();
    });
    this.body.addEventListener("keydown", (event) => this.stepWithKey(event));
    onChange(["search"], () => this.list());
    onChange(["choice"], () => this.markChosen());
    if (trace.run.phases > trace.phases.length) {
      find("#table-note").textContent = `Only the ${formatWhole(MOST_LISTED)} costliest of ` +
        `${plural(trace.run.phases, "phase")} are listed, and those with unfinished calls; the ` +
        "charts show the others in grey. ppaml-trace report lists them all.";
    }
    followAddress(() => {
      const [, sign, at] = /^(-?)(\d+)$/.exec(recall("sort")) ?? [];
      const column = [null, ...this.columns][Number(at)];
      this.sortedBy = column === undefined ? this.groups[1].columns[0] : column;
      this.descending = column === undefined || sign === "-";
      this.list();
    });
  }

  chooseFirst() {
    this.body.querySelector("button")?.focus();
    this.body.querySelector("button")?.click();
  }

  /** @param {Column} column */
  edgeClass(column) {
    return this.groups.some((group) => group.title && group.columns[0] === column)
      ? "group-start" : "";
  }

  groupRow() {
    return html("tr", {}, html("th"), ...this.groups.map(({ title, columns }) =>
      html("th", { colspan: columns.length, class: this.edgeClass(columns[0]) }, title)));
  }

  headingRow() {
    for (const column of [null, ...this.columns]) {
      const button = html("button", { title: column?.help ?? "", tabindex: column ? -1 : 0 },
        column?.title ?? "Phase");
      button.addEventListener("keydown", ({ key }) => {
        const cell = button.closest("th");
        if (key === "ArrowLeft") cell?.previousElementSibling?.querySelector("button")?.focus();
        if (key === "ArrowRight") cell?.nextElementSibling?.querySelector("button")?.focus();
      });
      button.addEventListener("click", () => this.sortBy(column));
      this.headings.set(column,
        html("th", { scope: "col", class: column ? this.edgeClass(column) : "" }, button));
    }
    return html("tr", {}, ...this.headings.values());
  }

  /** @param {Column | null} column */
  sortBy(column) {
    this.descending = column === this.sortedBy ? !this.descending : column !== null;
    this.sortedBy = column;
    remember("sort", `${this.descending ? "-" : ""}${[null, ...this.columns].indexOf(column)}`);
    this.list();
  }

  list() {
    const { phases } = trace;
    const column = this.sortedBy;
    const names = new Intl.Collator("en", { numeric: true });
    /** @type {(a: Phase, b: Phase) => number} */
    const compare = column
      ? (a, b) => (column.value(a) ?? -1) - (column.value(b) ?? -1)
      : (a, b) => names.compare(a.name, b.name);
    this.listed = [...phases.keys()].filter(matchesSearch)
      .sort((a, b) => (this.descending ? -1 : 1) * compare(phases[a], phases[b]));

    for (const heading of this.headings.values()) heading.removeAttribute("aria-sort");
    this.headings.get(column)
      ?.setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    find("#phase-count").textContent = this.listed.length < phases.length
      ? `${formatWhole(this.listed.length)} of ${formatWhole(phases.length)} match the search`
      : "Choose a phase to see it in detail";
    this.body.replaceChildren();
    find("#table-scroller").scrollTop = 0;
    this.addRows();
  }

  addRows() {
    const shown = this.body.childElementCount;
    this.body.append(...this.listed.slice(shown, shown + ROWS_AT_ONCE).map((at) => this.row(at)));
    this.markChosen();
  }

  /** @param {number} phase */
  row(phase) {
    const { name, isSpan, calls, unfinished } = trace.phases[phase];
    const button = html("button", { title: name }, phaseLabel(phase));
    const remarks = [isSpan && "spans", unfinished === calls && "never ended"].filter(Boolean);
    if (remarks.length) button.append(html("small", {}, ` ${remarks.join(", ")}`));
    const row = html("tr", {}, html("th", { scope: "row" }, button),
      ...this.columns.map((column) => this.cell(column, phase)));
    row.addEventListener("click", () => choosePhase(phase));
    return row;
  }

  /**
   * @param {Column} column
   * @param {number} phase
   */
  cell(column, phase) {
    const value = column.value(trace.phases[phase]);
    const isLowerBound = trace.phases[phase].atLeast && column.mayBeLowerBound === true;
    const cell = html("td", { title: atLeast(column.exact(trace.phases[phase]), isLowerBound) },
      column.text?.(trace.phases[phase]) ?? atLeast(column.format(value), isLowerBound));
    cell.className = this.edgeClass(column);
    cell.classList.toggle("flagged", (value ?? 0) > (column.flagAbove ?? Infinity));
    if (column.hasMeter) {
      const share = Math.min((100 * (value ?? 0)) / (trace.totals[0] || 1), 100);
      const style = `--colour: ${phaseColour(phase)}; --share: ${share}%`;
      cell.append(html("span", { class: "meter", style }));
    }
    return cell;
  }

  // Only one row is a tab stop; the arrow keys reach the others.
  markChosen() {
    const chosenAt = this.listed.indexOf(chosenPhase());
    const tabStop = this.body.children[chosenAt] ? chosenAt : 0;
    [...this.body.children].forEach((row, at) => {
      row.setAttribute("aria-current", `${at === chosenAt}`);
      row.querySelector("button")?.setAttribute("tabindex", at === tabStop ? "0" : "-1");
    });
  }

  /** @param {KeyboardEvent} event */
  stepWithKey(event) {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    const row = document.activeElement?.closest("tr");
    const next = event.key === "ArrowUp" ? row?.previousElementSibling : row?.nextElementSibling;
    next?.querySelector("button")?.focus();
    next?.querySelector("button")?.click();
  }
}
