// What an element comes to once its children are known: a control, a row, a structure or nothing.

const LONGEST_BUTTON = 80;
const MOST_IN_A_ROW = 30;
const SMALLEST_PICTURE = 50;
const MOST_OPTIONS = 60;
/** Icons that do something of their own, also where they only inherit a cursor. */
const ACTING_GLYPHS = /^[×✕✖✗☆★⋮⋯✎✏🗑]\ufe0f?$/u;
const ACTING_WORDS =
  /\b(star|delete|trash|close|remove|edit|more|menu|expand|collapse|toggle|checkbox)\b/;
/** Glyphs that show a state, and are worth a value beside a name. */
const STATE_GLYPHS = /^[☆★○●☐☑✓✔♡♥]$/u;

/** A field keeps the text beside it as its name once that has scrolled away. */
const borrowedNames = new WeakMap();

const isText = (item) => item.role === "text";
const isControl = (item) => CONTROLS.has(item.role);
const isPlain = (item) => isText(item) || item.role === "img";
const allIn = (items) => items.flatMap((item) => [item, ...allIn(item.children)]);

function joinedText(items) {
  const spaced = (item, at) => (at && (item.isSpaced || !isText(item)) ? " " : "") + item.name;
  return tidy(items.map(spaced).join(""), 400);
}

/** @returns {Item[]} What stands for the element among its parent's items. */
function shape(item, outer) {
  const { node, role, children } = item;
  if (role === "listbox" && node.localName === "select") return [asField(item, outer)];
  if (FIELDS.has(role) && (node.localName !== "label" || children.length === 0) && !children.length)
    return [asField(item, outer)];
  if (CONTROLS.has(role)) return asControl(item, outer);
  const isIcon =
    children.length === 0 ||
    (children.length === 1 && isText(children[0]) && isGlyph(children[0].name));
  const isOpaque = ["frame", "canvas", "video", "audio", "progressbar"].includes(role);
  if (
    !isOpaque &&
    (item.isScripted || (isIcon && !role && outer.isInControl && actsByItself(item)))
  ) {
    const made = asScripted(item, outer);
    if (made) return made;
  }
  if (role) return asStructure(item, outer);
  nameFields(children);
  if (item.moreAbove || item.moreBelow)
    return [counted({ ...item, role: "pane", name: givenName(node) }, outer)];
  if (isIcon && !outer.isFaded) return asPicture(item, outer);
  const isALayer =
    (item.style.position === "fixed" || item.style.position === "absolute") &&
    fillsTheView(item.whole);
  if (isALayer) return [{ ...item, role: "layer" }];
  if (children.length === 2 && children.every(isText)) children[1].isPaired = true;
  return isOneOfAList(item) ? [asRow(item, outer)] : children;
}

function counted(item, outer) {
  outer.run.room -= 1;
  item.states ??= statesOf(item.input, item.role);
  const hasFocus = item.input === outer.run.focused;
  if (
    hasFocus &&
    (FIELDS.has(item.role) || item.role === "frame" || item.input === watch.keyedTo)
  ) {
    item.states.push("focused");
  }
  return item;
}

/** What Enter presses in a form's field. A form with no button is sent all the same. */
function defaultButtonOf(form) {
  const buttons = form
    .getRootNode()
    .querySelectorAll("button, input[type=submit], input[type=image]");
  const button = [...buttons].find(
    (it) => it.form === form && it.type !== "button" && it.type !== "reset",
  );
  if (!button) return attribute(form, "method")?.toLowerCase() === "post" ? "Submit" : "";
  return givenName(button) || tidy(button.textContent || button.value, 100) || "Submit";
}

function asField(item, outer) {
  const { input, role } = item;
  const placeholder = tidy(
    attribute(input, "placeholder") ?? attribute(input, "data-placeholder"),
    100,
  );
  const name = givenName(input) || captionOf(input) || borrowedNames.get(input);
  item.name =
    name || placeholder || tipOf(input) || columnOf(input) || plainHintOf(input, item.style);
  item.wantsAName = !name || name === borrowedNames.get(input);
  item.aliases = [placeholder].filter((it) => it && it !== item.name);
  item.states = statesOf(input, role);
  if (item.isSecret) item.states.push("password");
  else item.value = heldBy(input, role);
  const takesText = input.matches(":read-write") && role !== "date" && role !== "time";
  if (takesText) item.states.push("editable");
  if (role === "textarea") item.states.push("multi_line");
  else if (input.form && input === outer.run.focused) item.submits = defaultButtonOf(input.form);
  if (input.localName === "select" && (role === "listbox" || input === openList)) {
    item.children = optionsOf(item, outer);
    if (role === "combobox") item.states.push("expanded");
  }
  return counted(item, outer);
}

function optionsOf({ input, box }, outer) {
  const options = [...input.options].filter((option) => !option.hidden);
  return options.slice(0, outer.run.takesAll ? undefined : MOST_OPTIONS).map((node) => {
    const states = [node.selected && "selected", node.matches(":disabled") && "disabled"].filter(
      Boolean,
    );
    return {
      node,
      input: node,
      role: "option",
      name: tidy(node.label),
      box,
      whole: box,
      states,
      children: [],
    };
  });
}

function asControl(item, outer) {
  const { node, input, children } = item;
  // The icon that a real button starts with does nothing of its own.
  if (children[0]?.isWeak && node.matches("button, a"))
    children.splice(0, 1, ...children[0].content);
  // A tab that holds only a link is one thing to press.
  const [only] = children;
  if (children.length === 1 && /^(link|button)$/.test(only.role) && !FIELDS.has(item.role)) {
    children.splice(0, 1, { ...only, role: "text", children: [] });
  }
  const plain = children.filter(isPlain);
  const texts = plain.filter(isText);
  const worded = texts.filter((text) => !isGlyph(text.name));
  const isButton = input.localName === "input" && item.role === "button";
  const own = isButton
    ? tidy(input.value) || { submit: "Submit", reset: "Reset" }[input.type]
    : joinedText(trimmed(texts));
  const given = givenName(input) || (input === node ? captionOf(input) : "");
  const tip =
    tipOf(node) || plain.find((it) => !isText(it))?.name || texts.find((it) => it.tip)?.tip;
  const isWorded = Boolean(own) && !isGlyph(own) && !(own.length === 1 && tip);
  item.children = children.filter((child) => !isPlain(child));
  item.name =
    given ||
    (isWorded ? own : tip || own || colourOf(node, item.style) || plainHintOf(node, item.style));
  item.wantsAName = !given && !isWorded && !tip && TICKED.has(item.role);
  const parts = worded.flatMap((text) => text.aliases ?? [text.name]);
  if (input === node && input.labels?.length)
    parts.push(...[...input.labels[0].children].map(textIn));
  item.aliases = [...new Set([own, joinedText(texts), tip, ...parts])].filter(
    (it) => it && it !== item.name,
  );
  if (FIELDS.has(item.role)) {
    item.value = heldBy(input, item.role) ?? own;
    item.wantsAName = !given && item.role === "combobox";
    // A list's text is its choice.
    if (item.wantsAName && isWorded) {
      item.aliases.push(own);
      item.name = tipOf(node) || columnOf(node);
    }
  } else if (STATE_GLYPHS.test(own) && own !== item.name) {
    item.value = own;
  } else if ((!item.name && !TICKED.has(item.role)) || SHAPES.has(node.localName)) {
    item.value = `at ${middleOf(item.box).map(Math.round)}`;
  } else {
    item.value = markOf(node);
  }
  // An input that only styles its parent adds nothing to it.
  if (TICKED.has(item.role))
    item.children = item.children.filter((child) => !TICKED.has(child.role));
  return [counted(item, outer)];
}

/** Without the icons before and after its words. */
function trimmed(texts) {
  const isIcon = (text) => isGlyph(text.name) && /^[^!-~]/.test(text.name);
  const [first, last] = [
    texts.findIndex((it) => !isIcon(it)),
    texts.findLastIndex((it) => !isIcon(it)),
  ];
  return first < 0 ? texts : texts.slice(first, last + 1);
}

function actsByItself({ node, children, style }) {
  return children.length
    ? ACTING_GLYPHS.test(children[0].name)
    : ACTING_WORDS.test(hintOf(node, style));
}

/** Undefined where the listener only stands in for those of its children. */
function asScripted(item, outer) {
  const { node, role, children } = item;
  const inside = allIn(children);
  const hasAHand = HANDS.test(item.style.cursor);
  const isHooked = hasAHand || node.matches(HOOKS);
  if ((role && role !== "img") || item.moreAbove || item.moreBelow) return undefined;
  // An icon in a button is that button, unless the button has words as well.
  if (inside.length === 1 && inside[0].isWeak) {
    inside.pop();
    children.splice(0, 1, ...children[0].content);
  }
  const texts = children.filter(isText);
  if (children.every(isPlain)) {
    const isOneLine = texts.every((text) => areLevel(text.box, texts[0].box));
    if (
      !isHooked &&
      (texts.length > 1
        ? !isOneLine || texts.length > 2
        : joinedText(texts).length > LONGEST_BUTTON)
    )
      return undefined;
    if (texts.length <= 3 && joinedText(texts).length <= LONGEST_BUTTON) {
      const styled = {
        ...item,
        role: styledRole(
          node,
          texts.some((it) => !isGlyph(it.name)),
        ),
      };
      return asControl({ ...styled, isWeak: !item.isScripted, content: children }, outer);
    }
  }
  if (children.length === 2 && children.some((it) => TICKED.has(it.role))) nameFields(children);
  if (children.length === 1 && isControl(children[0])) return children;
  const isFlat =
    inside.length <= MOST_IN_A_ROW &&
    !inside.some((it) => it.role === "row" || it.role === "dialog");
  return isHooked && isFlat && !fillsTheView(item.whole) ? [asRow(item, outer)] : undefined;
}

function asRow(item, outer) {
  item.aliases = [subjectOf(item)];
  return counted({ ...item, role: "row", name: "", value: markOf(item.node) }, outer);
}

/** Whether it is one of several that look alike, each with some text and something to press. */
function isOneOfAList({ node, children }) {
  if (
    children.length < 2 ||
    children.length > MOST_IN_A_ROW ||
    children.some((it) => it.role === "row")
  )
    return false;
  const presses = children.filter((it) => isControl(it) && !it.isCaptioned && !FIELDS.has(it.role));
  const isTitle = (it) =>
    isText(it) || it.role === "heading" || (it.role === "link" && presses.length > 1);
  if (!presses.some((it) => it.role !== "link") || !children.some(isTitle)) return false;
  const kind = (it) => it && `${it.localName} ${attribute(it, "class")?.split(" ")[0]}`;
  const isListed = node.localName === "li" || (attribute(node, "class") && node.localName !== "p");
  return (
    isListed &&
    [node.previousElementSibling, node.nextElementSibling].some((it) => kind(it) === kind(node))
  );
}

/** A field with no label of its own takes the text that stands with it. */
function nameFields(items) {
  const controls = items.filter(isControl);
  for (const field of controls.filter((it) => it.wantsAName)) {
    const mark = items[items.indexOf(field) - 1];
    if (mark?.name === "*" && isText(mark)) items.splice(items.indexOf(mark), 1);
    const at = items.indexOf(field);
    const [before, after] = [items[at - 1], items[at + 1]].map((it) =>
      it && isText(it) && !isGlyph(it.name) ? it : undefined,
    );
    const isALabel = (text) =>
      text && (parentOf(text.node).localName === "label" || text.name.endsWith(":"));
    const isTicked = TICKED.has(field.role);
    const isAlone =
      controls.length === 1 && items.length <= 4 && items.every((it) => it === field || isText(it));
    let caption = isALabel(before) && !isTicked ? before : undefined;
    if (isAlone)
      caption ??=
        items.find(isALabelAmong(field, items)) ?? (isTicked ? items.find(isText) : before);
    else if (
      isTicked &&
      after &&
      areLevel(after.box, field.box) &&
      after.node.parentNode === field.node.parentNode
    )
      caption = after;
    if (!caption || caption.name.length > LONGEST_BUTTON || isGlyph(caption.name)) continue;
    Object.assign(field, {
      aliases: [...field.aliases, field.name].filter(Boolean),
      name: caption.name,
      wantsAName: false,
      isCaptioned: true,
    });
    if (FIELDS.has(field.role)) borrowedNames.set(field.input, caption.name);
    items.splice(items.indexOf(caption), 1);
  }
}

const isALabelAmong = (field, items) => (item) =>
  isText(item) &&
  parentOf(item.node).localName === "label" &&
  items.indexOf(item) < items.indexOf(field);

function asStructure(item, outer) {
  const { node, role, children } = item;
  const isWorded = ["heading", "cell", "gridcell", "columnheader", "rowheader", "alert"].includes(
    role,
  );
  item.name = givenName(node);
  if (isWorded && children.every(isText) && joinedText(children).length < 300) {
    item.aliases = children.length > 1 ? children.map((text) => text.name) : children[0]?.aliases;
    [item.name, item.children] = [joinedText(children) || item.name, []];
  } else if (role === "img" || role === "frame" || role === "canvas" || role === "video") {
    item.name ||=
      tipOf(node) || (role === "img" ? unnamedPicture(item, outer) : hintOf(node, item.style));
    item.children = [];
  } else if (role === "progressbar") {
    item.value = heldBy(node, role);
  } else if (role === "row") {
    item.value = markOf(node);
  } else if (!isWorded) {
    item.name ||= captionOf(node);
    if (children[0]?.name === item.name && isText(children[0])) children.shift();
  }
  nameFields(item.children);
  if (
    isWorded &&
    role !== "alert" &&
    role !== "heading" &&
    !item.name &&
    children.length === 1 &&
    isControl(children[0])
  )
    return children;
  const isIdle =
    ["group", "radiogroup", "img"].includes(role) ||
    (isWorded && !role.includes("cell") && !role.endsWith("header"));
  if (!item.name && isIdle && !item.moreBelow && !item.moreAbove) return item.children;
  if (role === "img" && (outer.isFaded || outer.isCaption)) return [];
  return [counted(item, outer)];
}

/** A large one may be what the page is about, unless its author says that it is decoration. */
function unnamedPicture({ node, box, style }, outer) {
  const isLarge = Math.min(widthOf(box), heightOf(box)) >= SMALLEST_PICTURE;
  const counts = isLarge && !outer.isInControl && node.matches("svg, img:not([alt])");
  return counts ? hintOf(node, style) || "picture" : "";
}

/** Something with no text: it counts if its author named it, or if it is a shape in a drawing. */
function asPicture(item, outer) {
  const { node, children } = item;
  const name = givenName(node) || tipOf(node) || unnamedPicture(item, outer);
  if (children.length) {
    children[0].tip ||= name;
    if (!name || outer.isInControl || outer.isCaption) return children;
  }
  return name && !outer.isCaption
    ? [counted({ ...item, role: "img", name, children: [] }, outer)]
    : [];
}
