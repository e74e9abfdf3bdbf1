// The DOM as it is drawn: through shadow trees and slots, with boxes in the viewport's pixels.

const FAR = 1e9;
const EVERYWHERE = { left: -FAR, top: -FAR, right: FAR, bottom: FAR };
const NEVER_DRAWN = new Set([
  "head",
  "script",
  "style",
  "template",
  "noscript",
  "defs",
  "title",
  "desc",
]);

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** Fields stay here once a "show password" button has changed their type. */
const passwords = new WeakSet();
const range = new Range();

const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);
const parentOf = (node) =>
  node.assignedSlot ??
  (node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement);
const elementOf = (node) => (node.nodeType === Node.TEXT_NODE ? parentOf(node) : node);
// A form's fields hide its properties of the same name, such as `id` and `title`.
const attribute = (element, name) => Element.prototype.getAttribute.call(element, name);

function* childrenOf(element) {
  if (element.localName === "details" && !element.open) {
    return yield* element.querySelectorAll(":scope > summary");
  }
  const assigned = element.localName === "slot" ? element.assignedNodes() : [];
  if (assigned.length) return yield* assigned;
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) {
    yield child;
  }
}

function* lineOf(node) {
  for (let at = node; at; at = parentOf(at)) yield at;
}

function holds(outer, inner) {
  for (const at of lineOf(inner)) if (at === outer) return true;
  return false;
}

function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  while (hit && shadowOf(hit)) {
    const root = shadowOf(hit);
    const inner = root.elementFromPoint(x, y);
    if (!inner || inner.getRootNode() !== root) break;
    hit = inner;
  }
  return hit;
}

function focusedElement() {
  let active = document.activeElement;
  while (active && shadowOf(active)?.activeElement) active = shadowOf(active).activeElement;
  return active;
}

function isPassword(element, style) {
  const isMarked =
    element.localName === "input" &&
    (element.type === "password" || /-password$/.test(attribute(element, "autocomplete") ?? ""));
  if (isMarked || (style.webkitTextSecurity ?? "none") !== "none") passwords.add(element);
  return passwords.has(element);
}

/** One line of at most about `limit` characters. */
function tidy(text, limit = 300) {
  const line = (text ?? "")
    .slice(0, limit * 8)
    .replace(/[\s\u200b]+/g, " ")
    .trim();
  return (line.length > limit ? `${line.slice(0, limit - 1)}…` : line).toWellFormed();
}

const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
const widthOf = (box) => box.right - box.left;
const heightOf = (box) => box.bottom - box.top;
const middleOf = (box) => [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
const isVisible = (box) => widthOf(box) > 1 && heightOf(box) > 1;
const hasPoint = (box, x, y) => box.left <= x && x < box.right && box.top <= y && y < box.bottom;
const overlaps = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const fillsTheView = (box) =>
  widthOf(box) >= innerWidth * 0.9 &&
  heightOf(box) >= innerHeight * 0.9 &&
  box.top < innerHeight / 10;

function shared(a, b) {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  return { left, top, right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) };
}

function areLevel(a, b) {
  return heightOf(shared(a, b)) > Math.min(heightOf(a), heightOf(b)) / 2;
}

function boxesOf(node) {
  if (node.nodeType !== Node.TEXT_NODE) return [...node.getClientRects()];
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

const scrolls = (overflow) => overflow === "auto" || overflow === "scroll";
const isRoot = (element) =>
  element === document.documentElement ||
  (element === document.body && getComputedStyle(document.documentElement).overflow === "visible");

/** The nearest element that can be scrolled along an axis, or else the page. */
function paneOf(node, isVertical) {
  for (const at of lineOf(elementOf(node))) {
    if (isRoot(at)) break;
    const style = getComputedStyle(at);
    const spare = isVertical ? at.scrollHeight - at.clientHeight : at.scrollWidth - at.clientWidth;
    if (spare > 1 && scrolls(isVertical ? style.overflowY : style.overflowX)) return at;
  }
  return document.scrollingElement ?? document.documentElement;
}
