// What has changed in the document, and whether more is about to.

const MOVES =
  /opacity|transform|translate|scale|height|width|top|left|right|bottom|margin|visib|grid|clip/;
const LONGEST_ANIMATION_MS = 700;
/** A tab that draws no frames must not hold a call up. */
const LONGEST_FRAME_MS = 150;
const MOST_SCANNED = 30000;

const watch = {
  changes: 0,
  changedAt: -FAR,
  isPainted: true,
  timers: 0,
  isUnexplored: true,
  drivenUntil: 0,
};
/** The elements that can show outside of their parents, and those not yet searched for such. */
const floating = new Set();
const unscanned = new Set([document]);
const watched = new WeakSet();

function noteChange() {
  watch.changes += 1;
  watch.changedAt = performance.now();
  if (watch.isPainted) requestAnimationFrame(() => (watch.isPainted = true));
  watch.isPainted = false;
}

/** A "show password" button would put it into images, and let it be copied. */
function keepHidden(field) {
  passwords.add(field);
  field.style?.setProperty("-webkit-text-security", "disc", "important");
}

function noteMutations(records) {
  let hasChanged = false;
  for (const { type, target, addedNodes, attributeName, oldValue } of records) {
    if (type === "attributes") {
      if (attributeName === "type" && oldValue?.toLowerCase() === "password") keepHidden(target);
      if (attribute(target, attributeName) === oldValue) continue;
      unscanned.add(target);
    }
    hasChanged = true;
    for (const node of addedNodes) {
      if (node.nodeType !== Node.ELEMENT_NODE) continue;
      watch.isUnexplored = true;
      unscanned.add(node);
    }
  }
  if (unscanned.size > 500) {
    unscanned.clear();
    unscanned.add(document);
  }
  if (hasChanged) noteChange();
}

const observer = new MutationObserver(noteMutations);

function observe(root) {
  if (watched.has(root)) return;
  watched.add(root);
  const all = { subtree: true, childList: true, characterData: true };
  observer.observe(root, { ...all, attributes: true, attributeOldValue: true });
  root.addEventListener("scroll", noteChange, true);
}

function noteTimers(event) {
  watch.timers = Number(event.detail) || 0;
}

/** Taking the focus is all that a click on a field is for. */
function noteCaret() {
  if (focusedElement()?.matches(":read-write")) noteChange();
}

/** The ring also comes with any key that is pressed later, which is no news. */
function noteFocus() {
  watch.keyedTo = focusedElement()?.matches(":focus-visible") ? focusedElement() : undefined;
}

function noteLoad() {
  watch.isUnexplored = true;
}

/** `document.open` removes listeners, so they are added again before each call. */
function listen() {
  for (const type of ["input", "change", "toggle"]) addEventListener(type, noteChange, true);
  for (const type of ["focusin", "selectionchange"])
    document.addEventListener(type, noteCaret, true);
  document.addEventListener("focusin", noteFocus, true);
  for (const type of ["copy", "cut"]) addEventListener(type, guardPasswords, true);
  addEventListener("agent-timers", noteTimers);
  for (const type of ["DOMContentLoaded", "load"]) addEventListener(type, noteLoad);
}

/** The elements that hold one which floats in the view, wherever they are themselves. */
function holdersOfFloating() {
  let room = MOST_SCANNED;
  const scan = (element) => {
    const { position } = getComputedStyle(element);
    if (position === "fixed" || position === "absolute") floating.add(element);
    if (shadowOf(element)) unscanned.add(shadowOf(element));
  };
  for (const root of unscanned) {
    if (
      !root.isConnected ||
      (root !== document && unscanned.has(document) && root.getRootNode() === document)
    )
      continue;
    if (root.nodeType === Node.ELEMENT_NODE) scan(root);
    const all = root.querySelectorAll("*");
    // What lies over a page is mostly at its end.
    for (let at = all.length - 1; at >= 0 && room > 0; at--, room--) scan(all[at]);
  }
  unscanned.clear();
  const [holders, view] = [new Set(), viewport()];
  for (const element of floating) {
    if (!element.isConnected) floating.delete(element);
    else if (overlaps(element.getBoundingClientRect(), view)) {
      for (const at of lineOf(element)) holders.add(at);
    }
  }
  return holders;
}

function isMoving(animation) {
  const left = animation.effect?.getComputedTiming().endTime - animation.currentTime;
  return (
    animation.playState === "running" &&
    left < LONGEST_ANIMATION_MS &&
    MOVES.test(animation.transitionProperty ?? "opacity")
  );
}

function pulse() {
  noteMutations(observer.takeRecords());
  const age = performance.now() - watch.changedAt;
  const isPainted = watch.isPainted || age > LONGEST_FRAME_MS;
  return {
    changes: watch.changes,
    address: location.href.slice(0, 2000),
    size: [innerWidth, innerHeight],
    age_ms: Math.floor(Math.min(age, 60000)),
    is_at_work: !isPainted || watch.timers > 0 || document.getAnimations().some(isMoving),
    is_loading: document.readyState !== "complete",
    has_canvas: document.querySelector("canvas, video") !== null,
    blocked: disarm(),
  };
}
