// Keeps what is shown in the address after "#", for Back, a reload and links.

// Browsers limit how often the address may change.
const LAZY_DELAY_MS = 120;

let remembered = new URLSearchParams(location.hash.slice(1));
let lazyTimer = 0;

function writeAddress() {
  clearTimeout(lazyTimer);
  if (location.hash.slice(1) !== `${remembered}`) history.replaceState(null, "", `#${remembered}`);
}

/** @param {string} key */
export function recall(key) {
  return remembered.get(key) ?? "";
}

/**
 * @param {string} key
 * @param {string} value "" is the default.
 */
export function remember(key, value, lazily = false) {
  if (value === recall(key)) return;
  if (value) remembered.set(key, value);
  else remembered.delete(key);
  clearTimeout(lazyTimer);
  if (lazily) lazyTimer = setTimeout(writeAddress, LAZY_DELAY_MS);
  else writeAddress();
}

/** Back will return to what is shown now. */
export function beginVisit() {
  writeAddress();
  history.pushState(null, "");
}

addEventListener("popstate", () => {
  clearTimeout(lazyTimer);
  remembered = new URLSearchParams(location.hash.slice(1));
});

/**
 * Calls `restore` now, and whenever the user goes back or forward.
 * @param {() => void} restore
 */
export function followAddress(restore) {
  addEventListener("popstate", restore);
  restore();
}
