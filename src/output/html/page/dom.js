// Building elements. Strings only ever become text nodes.

/** @typedef {Node | string} Child */
/** @typedef {[label: Child, value: Child]} Fact */

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function findAs(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/** @param {string} selector */
export function find(selector) {
  return findAs(selector, HTMLElement);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * The content of a <dl>.
 * @param {Fact[]} facts
 */
export function definitions(facts) {
  return facts.map(([label, value]) =>
    html("div", {}, html("dt", {}, label), html("dd", {}, value)));
}

/**
 * @param {Child} title
 * @param {Fact[]} facts
 * @param {{x: number, y: number}} at In the window.
 */
export function showTooltip(title, facts, { x, y }) {
  const tooltip = find("#tooltip");
  tooltip.replaceChildren(html("strong", {}, title), html("dl", {}, ...definitions(facts)));
  tooltip.hidden = false;
  const { clientWidth, clientHeight } = document.documentElement;
  const fitsBelow = y + 18 + tooltip.offsetHeight < clientHeight;
  tooltip.style.left = `${Math.max(4, Math.min(x + 12, clientWidth - tooltip.offsetWidth - 4))}px`;
  tooltip.style.top = `${fitsBelow ? y + 18 : Math.max(4, y - 14 - tooltip.offsetHeight)}px`;
}

export function hideTooltip() {
  find("#tooltip").hidden = true;
}

/**
 * Shows a tooltip under the mouse, or at a tap. A finger leaves as it lifts, so that hides nothing.
 * @param {Element} element
 * @param {(event: PointerEvent) => void} describe
 */
export function followPointer(element, describe) {
  for (const type of ["pointermove", "pointerdown"]) {
    element.addEventListener(type, (event) => event instanceof PointerEvent && describe(event));
  }
  element.addEventListener("pointerleave", (event) => isTouch(event) || hideTooltip());
}

let isAfterTap = false;
for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, (event) => {
    isAfterTap = isTouch(event);
    if (isAfterTap) hideTooltip();
  }, { capture: true });
}

/**
 * A tap moves the focus after it has shown its own tooltip, which must stay.
 * @param {Element} element
 */
export function hideTooltipOnBlur(element) {
  element.addEventListener("blur", () => isAfterTap || hideTooltip());
}

/** @param {Event} event */
export function isTouch(event) {
  return event instanceof PointerEvent && event.pointerType === "touch";
}

/**
 * @param {Element} element
 * @param {Child} title
 * @param {Fact[]} facts
 */
export function showTooltipAt(element, title, facts) {
  const { left, bottom } = element.getBoundingClientRect();
  showTooltip(title, facts, { x: left, y: bottom - 12 });
}
