// From items to the rows of a tree: what covers what, and what shares a line.

const MAX_ROWS = 3000;
const MOST_FOUND = 50;

function paints(element) {
  const style = getComputedStyle(element);
  if (style.opacity === "0") return false;
  return (
    !/, 0\)$/.test(style.backgroundColor) ||
    style.backgroundImage !== "none" ||
    style.backdropFilter !== "none" ||
    element.matches("img, iframe, canvas, video, dialog")
  );
}

/** What hides the item from a person, if anything does. */
function coverOf(item, floaters) {
  const element = elementOf(item.node);
  const [x, middle] = middleOf(item.box);
  const y = Math.min(Math.max(middle, 0), innerHeight - 1);
  const over = floaters.filter(
    (it) => hasPoint(it.box, x, y) && !holds(it.element, element) && !holds(element, it.element),
  );
  if (!over.length || item.node.localName === "option") return undefined;
  const isWhole = over.some(({ box }) => fillsTheView(box));
  let cover;
  for (const point of isWhole ? [[x, y]] : pointsIn(item.box).slice(0, 5)) {
    const hit = elementAt(...point);
    const above = [...lineOf(hit)].filter((at) => !holds(at, element));
    if (holds(element, hit) || !above.some(paints) || item.input?.labels?.[0]?.contains(hit))
      return undefined;
    cover ??= above.findLast((at) => over.some((it) => it.element === at));
  }
  return cover;
}

/** Gives the elements that cover something. */
function markCovered(items, floaters, covers = new Map()) {
  for (const item of items) {
    markCovered(item.children, floaters, covers);
    const isLeaf = !item.children.length || isControl(item);
    item.cover = isLeaf
      ? coverOf(item, floaters)
      : item.children.every((it) => it.cover) && item.children[0].cover;
    if (item.cover && !covers.has(item.cover)) covers.set(item.cover, describe(item.cover));
  }
  return covers;
}

function linkTo(row, item, before) {
  if (!before || (before.children.length > 0 && !isControl(before)) || before.cover !== item.cover)
    return;
  if (item.children.length && !isControl(item)) return;
  const isInBlock = item.block === before.block;
  const wraps = isInBlock && (item.box.top < before.box.bottom || (isText(item) && !item.isBroken));
  const isBeside = areLevel(before.box, item.box) && item.box.left >= before.box.left;
  const gap = isBeside ? item.box.left - before.box.right : 0;
  if (isText(item) && isText(before) && wraps && gap < heightOf(item.box)) {
    Object.assign(row, { joined: true, spaced: item.isSpaced || gap > 2 });
  }
  if (row.joined || isBeside || wraps || item.isPaired) row.same_line = true;
}

function flatten(items, parent, rows, covers) {
  let before;
  for (const item of items.flatMap((it) =>
    it.role === "layer" && !covers.has(it.node) ? it.children : [it],
  )) {
    if (rows.length >= MAX_ROWS) return;
    const { id, role, name, value, states, aliases, box, moreAbove, moreBelow } = item;
    const place = [box.left, box.top, widthOf(box), heightOf(box)].map(Math.round);
    const row = {
      id,
      parent,
      role,
      name,
      value,
      states,
      aliases,
      place,
      submits: item.submits,
      below: item.below,
      covered_by: covers.get(item.cover),
    };
    Object.assign(row, { more_above: moreAbove || undefined, more_below: moreBelow || undefined });
    if (role === "layer") Object.assign(row, { role: "dialog", states: ["modal"] });
    if (role === "frame") row.inner = innerPlace(item.node);
    linkTo(row, item, before);
    before = item;
    flatten(item.children, rows.push(row) - 1, rows, covers);
  }
}

/** Where a frame's own viewport starts, and how much it is scaled. */
function innerPlace(frame) {
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const scale = box.width / frame.offsetWidth || 1;
  const inset = (border, padding) => (border + parseFloat(padding)) * scale;
  return {
    x: box.left + inset(frame.clientLeft, style.paddingLeft),
    y: box.top + inset(frame.clientTop, style.paddingTop),
    scale,
  };
}

function pageOf(rows) {
  const page = document.scrollingElement ?? document.documentElement;
  const isHeld =
    !page ||
    [document.documentElement, document.body].some(
      (it) => it && isRoot(it) && getComputedStyle(it).overflowY === "hidden",
    );
  const below = isHeld ? 0 : page.scrollHeight - innerHeight - scrollY;
  return {
    rows,
    origin: self.origin,
    size: [innerWidth, innerHeight],
    more_above: !isHeld && scrollY > 1,
    more_below: below > 4,
  };
}

function look({ clip }) {
  const [left, top, right, bottom] = clip ?? [0, 0, FAR, FAR];
  const { items, floaters, isCut } = walk(shared(viewport(), { left, top, right, bottom }), false);
  identify(items, true);
  const [rows, covers] = [[], markCovered(items, floaters)];
  const shown = new Set(allIn(items).map((item) => item.node));
  for (const pane of allIn(items).filter((it) => it.moreBelow && !it.cover))
    pane.below = outlineBelow(pane.node, pane.box, shown);
  flatten(items, undefined, rows, covers);
  const page = pageOf(rows);
  if (page.more_below) page.below = outlineBelow(document.documentElement, viewport(), shown);
  return { ...page, is_cut: isCut || rows.length >= MAX_ROWS };
}

/** The layers that a modal dialog leaves within reach. Undefined if there is none. */
function aboveTheBackdrop() {
  const modal = document.querySelector("dialog:modal");
  if (modal) return [modal];
  const stack = document.elementsFromPoint(innerWidth / 2, innerHeight / 2);
  const at = stack.findIndex(
    (element, at) =>
      getComputedStyle(element).position === "fixed" &&
      fillsTheView(element.getBoundingClientRect()) &&
      paints(element) &&
      stack.slice(at + 1).some((below) => !holds(below, element)),
  );
  return at < 0 ? undefined : stack.slice(0, at + 1);
}

/** What has all these words anywhere in the page, with its row and what holds it. */
function find({ name }) {
  const { items, floaters } = walk(viewport(), true);
  const wanted = tidy(name)
    .toLowerCase()
    .replace(/[.…:]+$/, "");
  const reach = aboveTheBackdrop();
  const inView = floaters.filter((it) => it.position === "absolute");
  let room = MOST_FOUND;
  const said = (item) =>
    [item.role, item.name, item.value, ...(item.aliases ?? [])].join(" ").toLowerCase();
  const fits = (item) => {
    const text = (item.role === "row" ? allIn([item]) : [item]).map(said).join(" ");
    return wanted.split(" ").every((word) => text.includes(word));
  };
  const isExact = (item) =>
    (item.role === "row" ? allIn([item]) : [item]).some((it) => it.name.toLowerCase() === wanted);
  // Scrolling does not get it out from under a menu.
  const isReachable = (item) =>
    (!reach || reach.some((it) => holds(it, item.node))) &&
    !(overlaps(item.box, viewport()) && coverOf(item, inView));
  const isWanted = (item) =>
    item.role === "frame" || (fits(item) && isReachable(item) && (isExact(item) || room-- > 0));
  const keep = (items) =>
    items.filter((item) => {
      if (item.role === "row") return isWanted(item);
      item.children = keep(item.children);
      return item.children.length > 0 || isWanted(item);
    });
  const found = keep(items);
  identify(found, false);
  const rows = [];
  flatten(found, undefined, rows, new Map());
  for (const row of rows) row.joined = undefined;
  return pageOf(rows);
}
