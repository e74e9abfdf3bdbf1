// From the DOM to items: the text, controls and structures that are drawn within a clip.
//
// What lies outside of the clip is skipped whole, so a look costs what is in view and not the page.

/**
 * @typedef {object} Item
 * @property {Node} node
 * @property {string} role
 * @property {string} name
 * @property {{left: number, top: number, right: number, bottom: number}} box What shows of it.
 * @property {Item[]} children
 */

const MAX_ITEMS = 20000;
const MOST_IN_A_PART = 600;
/** Of a row or a control, in pixels. */
const TALLEST_LINE = 120;
const MAX_DEPTH = 400;
const LONG_TEXT = 600;
const MOST_SUSPECTS = 40;

/** Elements that may have a closed shadow tree, and those that have been asked about. */
let suspects = [];
const cleared = new WeakSet();

function walk(clip, takesAll) {
  const focused = focusedElement();
  const holders = holdersOfFloating();
  const run = {
    takesAll,
    focused,
    holders,
    floaters: [],
    room: MAX_ITEMS,
    isSpaced: false,
    view: clip,
  };
  for (const at of lineOf(focused)) holders.add(at);
  const page = {
    ...EVERYWHERE,
    left: -scrollX - (document.dir === "rtl" ? FAR : 0),
    top: -scrollY,
  };
  const reach = takesAll ? page : clip;
  const items = [];
  if (document.documentElement) {
    visit(document.documentElement, items, {
      run,
      clip: reach,
      anchorClip: reach,
      cursor: "auto",
      depth: 0,
    });
  }
  return { items, floaters: run.floaters, isCut: run.room <= 0 };
}

/** The items of a pane that lie within a clip outside of the view. */
function walkPart(pane, clip) {
  const nowhere = { left: 0, top: 0, right: 0, bottom: 0 };
  const run = { holders: new Set(), floaters: [], room: MOST_IN_A_PART, view: nowhere };
  const [items, { cursor }] = [[], getComputedStyle(pane)];
  visitChildren(pane, items, { run, clip, anchorClip: clip, cursor, depth: 0, shows: true });
  return items;
}

/** Whether what is in an element reaches the clip, though the element does not. */
function spills(element, box, clip) {
  if (box.left >= clip.right || box.top >= clip.bottom) return false;
  const [right, bottom] = [box.left + element.scrollWidth, box.top + element.scrollHeight];
  return right > clip.left && bottom > clip.top;
}

function visit(element, into, outer) {
  const [tag, { run }] = [element.localName, outer];
  if (NEVER_DRAWN.has(tag) || run.room <= 0 || outer.depth > MAX_DEPTH) return;
  const whole = element.getBoundingClientRect();
  const hasSize = whole.width > 0 && whole.height > 0;
  if (
    hasSize &&
    !overlaps(whole, outer.clip) &&
    !run.holders.has(element) &&
    !spills(element, whole, outer.clip)
  ) {
    return;
  }
  const style = getComputedStyle(element);
  const { display, position, cursor } = style;
  const isFaded = outer.isFaded || style.opacity === "0";
  if (display === "none" || (isFaded && style.pointerEvents === "none" && tag !== "input")) return;

  const clip =
    position === "fixed" ? run.view : position === "absolute" ? outer.anchorClip : outer.clip;
  const box = shared(whole, clip);
  const shows = style.visibility === "visible";
  if (position !== "static" && shows && isVisible(box)) {
    run.floaters.push({ element, position, box: element.matches("dialog:modal") ? run.view : box });
  }
  const isInline = display === "inline" || display === "contents";
  run.isBroken ||= !isInline || tag === "br";

  const input = tag === "label" ? hiddenFieldOf(element) : undefined;
  const role = input ? declaredRole(input, "input") : declaredRole(element, tag);
  const isSecret = outer.isSecret || isPassword(element, style);
  const isDrawn =
    shows && isVisible(box) && !(tag === "input" && hasALabelInstead(element, style, whole));
  const item = {
    node: element,
    input: input ?? element,
    role,
    name: "",
    box,
    whole,
    style,
    children: [],
    isSecret,
  };
  item.block = display.startsWith("inline") ? outer.block : element;
  item.isScripted =
    isDrawn &&
    !CONTROLS.has(role) &&
    !(tag === "label" && element.control) &&
    isScripted(element, style, outer.cursor);
  if (!isLeaf(element, tag, role, item)) {
    const inner = { ...outer, cursor, isFaded, isSecret, shows, depth: outer.depth + 1 };
    inner.clip = clipWithin(element, style, whole, clip, item, run);
    if (position !== "static" || style.transform !== "none") inner.anchorClip = inner.clip;
    if (!isInline) inner.block = element;
    inner.isCaption ||= tag === "label" && !input && captions(element);
    inner.isInControl ||= CONTROLS.has(role) || (item.isScripted && HANDS.test(cursor));
    if (style.contentVisibility !== "hidden")
      visitChildren(element, item.children, inner, isDrawn && whole);
  }
  run.isBroken ||= !isInline;
  // Keys go to it wherever it is, so it must be known whether it takes a password.
  const takesKeys = element === run.focused && FIELDS.has(role);
  for (const made of isDrawn || takesKeys ? shape(item, outer) : item.children) into.push(made);
}

function visitChildren(element, into, inner, whole) {
  const root = shadowOf(element);
  if (root) observe(root);
  else if (whole && mayHideATree(element, whole)) suspects.push(element);
  for (const child of childrenOf(element)) {
    if (child.nodeType === Node.ELEMENT_NODE) visit(child, into, inner);
    else if (
      child.nodeType === Node.TEXT_NODE &&
      inner.shows &&
      !inner.isFaded &&
      !inner.isCaption &&
      !inner.isSecret
    ) {
      visitText(child, into, inner);
    }
  }
}

function isLeaf(element, tag, role, item) {
  if (tag === "svg")
    return widthOf(item.whole) < 50 && heightOf(item.whole) < 50 && !element.querySelector("text");
  return (
    ["input", "select", "textarea", "iframe", "frame", "canvas", "video", "img"].includes(tag) ||
    role === "textarea"
  );
}

function mayHideATree(element, whole) {
  const tag = element.localName;
  const isEmptyBox =
    (tag === "div" || tag === "span") &&
    !element.firstChild &&
    whole.height >= 16 &&
    whole.width >= 40;
  if (
    !(isEmptyBox || tag.includes("-")) ||
    cleared.has(element) ||
    suspects.length >= MOST_SUSPECTS
  )
    return false;
  cleared.add(element);
  return true;
}

/** Also notes on the item whether its pane would scroll to more. */
function clipWithin(element, style, whole, clip, item, run) {
  // What a control or a row says must not depend on where an edge cuts it.
  const isSmall = whole.height < TALLEST_LINE && isVisible(item.box);
  let around = clip;
  if (isSmall && (CONTROLS.has(item.role) || item.isScripted)) around = EVERYWHERE;
  else if (isSmall && !clip.hidesTheRest)
    around = {
      ...clip,
      top: Math.min(clip.top, whole.top),
      bottom: Math.max(clip.bottom, whole.bottom),
    };
  if (
    style.overflow === "visible" ||
    style.display === "inline" ||
    style.display === "contents" ||
    isRoot(element)
  ) {
    return around;
  }
  const { overflowX, overflowY } = style;
  if (scrolls(overflowY) && isVisible(item.box)) {
    item.moreAbove = element.scrollTop > 1;
    const cutOff = clip.hidesTheRest ? whole.bottom - item.box.bottom : 0;
    item.moreBelow = element.scrollHeight - element.clientHeight - element.scrollTop + cutOff > 4;
  }
  const inner = {
    ...around,
    hidesTheRest: !scrolls(overflowY) || (clip.hidesTheRest && whole.bottom > clip.bottom),
  };
  for (const [overflow, start, end] of [
    [overflowX, "left", "right"],
    [overflowY, "top", "bottom"],
  ]) {
    if (overflow === "visible") continue;
    const isOpen = run.takesAll && scrolls(overflow) && isVisible(item.box);
    inner[start] = isOpen ? -FAR : Math.max(around[start], whole[start]);
    inner[end] = isOpen ? FAR : Math.min(around[end], whole[end]);
  }
  return inner;
}

function isOutOfSight(
  input,
  style = getComputedStyle(input),
  whole = input.getBoundingClientRect(),
) {
  return (
    !isVisible(whole) ||
    style.opacity === "0" ||
    style.visibility !== "visible" ||
    whole.right < -scrollX ||
    (style.position === "absolute" && (style.clip !== "auto" || style.clipPath !== "none"))
  );
}

const isStyledAway = (input) => ["checkbox", "radio", "file"].includes(input.type);

/** Pages hide a checkbox and style its label instead. */
function hiddenFieldOf(label) {
  const input = label.control;
  const isItsFirst = () =>
    [...input.labels].find((it) => isVisible(it.getBoundingClientRect())) === label;
  return input?.localName === "input" && isStyledAway(input) && isOutOfSight(input) && isItsFirst()
    ? input
    : undefined;
}

function hasALabelInstead(input, style, whole) {
  return (
    isStyledAway(input) &&
    isOutOfSight(input, style, whole) &&
    [...input.labels].some((label) => isVisible(label.getBoundingClientRect()))
  );
}

/** Whether a label's text is already the name of its field. */
function captions(label) {
  const input = label.control;
  return (
    Boolean(input) && input.localName !== "button" && !isOutOfSight(input) && !givenName(input)
  );
}

function visitText(node, into, { run, clip, block }) {
  const { data } = node;
  if (!/\S/.test(data)) {
    run.isSpaced ||= data.length > 0;
    return;
  }
  range.selectNodeContents(node);
  const whole = range.getBoundingClientRect();
  const box = shared(whole, clip);
  if (!isVisible(box)) return;
  const isPartly = data.length > LONG_TEXT && heightOf(box) < whole.height && !run.takesAll;
  const name = withoutIconFont(
    tidy(isPartly ? data.slice(offsetAt(node, box.top), offsetAt(node, box.bottom)) : data, 8000),
  ).trim();
  if (!name) return;
  const item = {
    node,
    role: "text",
    name,
    box,
    whole,
    block,
    children: [],
    isSpaced: run.isSpaced || run.isBroken || /^\s/.test(data),
    isBroken: run.isBroken,
  };
  // A line that is cut off takes only the room that it has on the screen.
  const fitting = Math.ceil((name.length * widthOf(box)) / whole.width) + 3;
  if (fitting + 10 < name.length && fitting > 24 && !run.takesAll) {
    Object.assign(item, {
      name: `${name.slice(0, fitting).toWellFormed()}…`,
      aliases: [tidy(name)],
    });
  }
  [run.isSpaced, run.isBroken] = [/\s$/.test(data), false];
  run.room -= 1;
  into.push(item);
}

/** Of the first character on a line that reaches below `y`. */
function offsetAt(node, y) {
  let [low, high] = [0, node.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    range.setStart(node, middle);
    range.setEnd(node, Math.min(middle + 2, node.length));
    if (range.getBoundingClientRect().bottom > y) high = middle;
    else low = middle + 1;
  }
  return low;
}
