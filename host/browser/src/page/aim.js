// Where a click reaches an element, and a guard that swallows a press which would reach another.

const GUARD_MS = 10000;
const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];
const GONE = { refusal: "gone" };

/** @type {{id: number, target: object, until: number, blocked?: string, hasPassed?: boolean} | undefined} */
let guard;

/** The middle first, then ever nearer to the edges. */
function pointsIn(box) {
  const shares = [
    [0.5, 0.5],
    [0.25, 0.5],
    [0.75, 0.5],
    [0.5, 0.15],
    [0.5, 0.85],
  ];
  for (const y of [0.5, 0.2, 0.8, 0.05, 0.95])
    for (const x of [0.1, 0.9, 0.4, 0.6, 0.02, 0.98]) shares.push([x, y]);
  return shares.map(([x, y]) => [box.left + widthOf(box) * x, box.top + heightOf(box) * y]);
}

/** Whether a press on `hit` is a press on the target, and on no other control within it. */
function reaches({ node, input }, hit) {
  const element = elementOf(node);
  for (const at of lineOf(hit)) {
    if (at === element || at === input || (at.localName === "label" && at.control === input))
      return true;
    if (controls.has(at)) break;
  }
  const isDecoration = !controls.has(element) && getComputedStyle(element).pointerEvents === "none";
  return Boolean(hit) && isDecoration && holds(hit, element);
}

/** What the panes around a node leave of the view. */
function clipAround(node) {
  let [clip, floats] = [viewport(), false];
  for (const at of lineOf(node.nodeType === Node.TEXT_NODE ? parentOf(node) : node)) {
    const style = getComputedStyle(at);
    // What floats escapes the panes between it and the element that it is placed by.
    if (floats && style.position === "static" && style.transform === "none") continue;
    floats = style.position === "absolute";
    if (at !== node && style.overflow !== "visible" && !isRoot(at))
      clip = shared(clip, at.getBoundingClientRect());
    if (style.position === "fixed") break;
  }
  return clip;
}

function isStuck(element) {
  return [...lineOf(element)].some(
    (at) =>
      /fixed|sticky/.test(getComputedStyle(at).position) &&
      !fillsTheView(at.getBoundingClientRect()),
  );
}

/** `is_loose` takes any point of it, as for the wheel. `is_guarded` arms the guard. */
function locate({ id, is_loose, is_guarded }) {
  let target = targetOf(id);
  if (!target) return GONE;
  if (
    !(target.node.closest?.("select") ?? elementOf(target.node)).checkVisibility() &&
    !boxesOf(target.node).length
  )
    return GONE;
  const list = target.node.localName === "option" && target.node.closest("select");
  if (list) target = { node: list, input: list };
  const clip = clipAround(target.node);
  const boxes = boxesOf(target.node)
    .map((box) => shared(box, clip))
    .filter(isVisible);
  let cover;
  for (const [x, y] of boxes.slice(0, 8).flatMap(pointsIn)) {
    const hit = elementAt(x, y);
    if (
      is_loose ? holds(elementOf(target.node), hit) || reaches(target, hit) : reaches(target, hit)
    ) {
      if (is_guarded) guard = { id, target, until: performance.now() + GUARD_MS };
      return { x, y, is_list: target.node.localName === "select" };
    }
    cover ??= hit;
  }
  const mayScroll = !cover || (isStuck(cover) && !aboveTheBackdrop()) || holds(cover, target.node);
  return { refusal: "covered", cover: describe(cover), may_scroll: mayScroll };
}

/** A point of a frame's own document as one of this document, if the frame is topmost there. */
function through({ id, x, y }) {
  const frame = targetOf(id)?.node;
  if (!frame) return GONE;
  const inner = innerPlace(frame);
  const point = { x: inner.x + x * inner.scale, y: inner.y + y * inner.scale };
  const hit = elementAt(point.x, point.y);
  if (hit === frame) return point;
  return {
    refusal: "covered",
    cover: describe(hit),
    may_scroll: !hit || isStuck(hit) || !hasPoint(clipAround(frame), point.x, point.y),
  };
}

function guardPress(event) {
  if (!guard || !event.isTrusted || performance.now() > guard.until) return;
  if (!guard.hasPassed && !guard.blocked) {
    const hit = elementAt(event.clientX, event.clientY);
    // A page that redraws under the pointer leaves a twin where the target was.
    if (!guard.target.node.isConnected) look({});
    const target = guard.target.node.isConnected ? guard.target : targetOf(guard.id);
    if (target && reaches(target, hit)) guard.hasPassed = true;
    else guard.blocked = describe(hit);
  }
  if (guard.hasPassed && event.type === "mouseup") setTimeout(putBack);
  if (guard.blocked) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/** The browser's own menu leads to DevTools and to saving files, and no page shows it. */
function keepMenuShut(event) {
  if (performance.now() < watch.drivenUntil) event.preventDefault();
}

function arm() {
  for (const type of PRESS_EVENTS) addEventListener(type, guardPress, true);
  addEventListener("contextmenu", keepMenuShut);
  addEventListener("beforeinput", guardText, true);
  addEventListener("change", dropRepeatedChange, true);
}

/** Gives what the press would have reached, if it was swallowed. */
function disarm() {
  const blocked = guard?.blocked;
  guard = undefined;
  return blocked;
}

const hidesItsOverflow = (element) => getComputedStyle(element).overflow === "hidden";

/** What hides its overflow is moved only if nothing else will do, since no wheel moves it back. */
let displaced = [];

function putBack() {
  for (const { pane, left, top } of displaced) pane.scrollTo({ left, top, behavior: "instant" });
  displaced = [];
}

function reveal({ id }) {
  const node = targetOf(id)?.node;
  if (!node) return GONE;
  const element = node.localName === "option" ? node.closest("select") : elementOf(node);
  const place = () => JSON.stringify(boxesOf(node)[0]);
  const before = place();
  const show = () =>
    element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  putBack();
  displaced = [...lineOf(element)]
    .filter(hidesItsOverflow)
    .map((pane) => ({ pane, left: pane.scrollLeft, top: pane.scrollTop }));
  show();
  const moved = displaced;
  putBack();
  if (!boxesOf(element).some((box) => isVisible(shared(box, clipAround(element))))) {
    show();
    displaced = moved;
  }
  if (node !== element) scrollToBox(node, () => boxesOf(node)[0]);
  return { has_moved: place() !== before || self !== top };
}

/** For a part of an element that is taller than its pane. */
function scrollToBox(node, measure) {
  const [box, clip] = [measure(), clipAround(node)];
  if (!box || (box.top >= clip.top && box.top < clip.bottom - 8)) return;
  paneOf(node, true).scrollBy({ top: box.top - middleOf(clip)[1], behavior: "instant" });
}

/** How much of a pane's height the bars that stay in place take from it. */
function heightOfBars(pane, view) {
  const [x] = middleOf(view);
  const bars = [view.top + 2, view.bottom - 2].map((y) =>
    [...lineOf(elementAt(x, y))].find(
      (at) => !holds(at, pane) && /fixed|sticky/.test(getComputedStyle(at).position),
    ),
  );
  const heights = bars.map((bar) =>
    bar ? heightOf(shared(bar.getBoundingClientRect(), view)) : 0,
  );
  return Math.min(heights[0] + heights[1], heightOf(view) / 2);
}

/** With no target, the page, or its largest pane if the page itself does not scroll. */
function paneFor({ id, x, y }, isVertical) {
  const node = id === undefined ? elementAt(x, y) : targetOf(id)?.node;
  const page = document.scrollingElement;
  const spare = isVertical ? page?.scrollHeight - innerHeight : page?.scrollWidth - innerWidth;
  if (id === undefined && x === undefined)
    return spare > 4 ? page : paneOf(elementAt(innerWidth / 2, innerHeight / 2), isVertical);
  return node && paneOf(node, isVertical);
}

function turnPages(given) {
  const { across, down } = given;
  const pane = paneFor(given, down !== 0);
  if (!pane) return GONE;
  const view =
    pane === document.scrollingElement
      ? viewport()
      : shared(pane.getBoundingClientRect(), clipAround(pane));
  // A line that the edge cuts shows whole on the next page.
  const page = (length) => length - Math.min(40, length / 4);
  const before = `${pane.scrollLeft} ${pane.scrollTop}`;
  const [left, top] = [
    across * page(widthOf(view)),
    down * page(heightOf(view) - heightOfBars(pane, view)),
  ];
  pane.scrollBy({ left, top, behavior: "instant" });
  const canScroll = down
    ? pane.scrollHeight > pane.clientHeight
    : pane.scrollWidth > pane.clientWidth;
  return { has_moved: `${pane.scrollLeft} ${pane.scrollTop}` !== before, done: canScroll };
}
