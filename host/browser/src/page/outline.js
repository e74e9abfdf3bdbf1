// The names of what a pane has further down, so that a form can be filled in without scrolling first.

const SCREENS_AHEAD = 4;
/** With more than this, it is a long list, and a search serves better. */
const MOST_OUTLINED = 30;
const OUTLINE_CHARACTERS = 260;
/** A form's last controls are those that send it. */
const KEPT_AT_THE_END = 2;

const outlines = new WeakMap();

/** `pane` is the page's root, or an element that scrolls. `shown` has the nodes that are listed. */
function outlineBelow(pane, view, shown) {
  const moment = `${watch.changes} ${view.bottom}`;
  if (outlines.get(pane)?.moment !== moment)
    outlines.set(pane, { moment, outline: newOutline(pane, view, shown) });
  return outlines.get(pane).outline;
}

function newOutline(pane, view, shown) {
  const clip = { ...view, top: view.bottom, bottom: view.bottom + SCREENS_AHEAD * innerHeight };
  const found = worthNaming(walkPart(pane, clip)).filter((item) => !shown.has(item.node));
  const nameOf = (item) => tidy(item.role === "row" ? subjectOf(item) : item.name, 50);
  const names = [...new Set(found.map(nameOf))].filter((name) => !isGlyph(name));
  if (names.length > MOST_OUTLINED) return undefined;
  const last = names.splice(-KEPT_AT_THE_END);
  let room = OUTLINE_CHARACTERS;
  const first = names.filter((name) => {
    room -= name.length;
    return room > 0;
  });
  return {
    names: [...first, ...(first.length < names.length ? ["…"] : []), ...last],
    checked: found.filter((item) => item.states.includes("checked")).map(nameOf),
  };
}

/** Links are left out, since a text is full of them. So are a table's rows and those of a list. */
function worthNaming(items) {
  const isAList = items.filter((item) => item.role === "row").length > MOST_OUTLINED / 2;
  return items.flatMap((item) => {
    if (item.role === "link" || item.role === "table") return [];
    if (item.role !== "row") return isControl(item) ? [item] : worthNaming(item.children);
    const isASection = !isAList && subjectOf(item).length <= 40 && item.children.some(isControl);
    return isASection ? [item] : [];
  });
}
