// What an element is, and the state that it is in. Roles are ARIA's, with a few more.

const words = (text) => new Set(text.split(" "));

const TAG_ROLES = {
  button: "button",
  summary: "button",
  textarea: "textarea",
  select: "combobox",
  img: "img",
  iframe: "frame",
  frame: "frame",
  canvas: "canvas",
  video: "video",
  audio: "audio",
  table: "table",
  tr: "row",
  td: "cell",
  th: "columnheader",
  dialog: "dialog",
  fieldset: "group",
  meter: "progressbar",
  progress: "progressbar",
  h1: "heading",
  h2: "heading",
  h3: "heading",
  h4: "heading",
  h5: "heading",
  h6: "heading",
  __proto__: null,
};
const INPUT_ROLES = {
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  file: "file",
  color: "color",
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton",
  date: "date",
  time: "time",
  month: "date",
  week: "date",
  "datetime-local": "date",
  __proto__: null,
};
const FIELDS = words("textbox searchbox textarea combobox slider spinbutton date time color file");
const TICKED = words("checkbox radio switch menuitemcheckbox menuitemradio");
const CONTROLS = new Set([
  ...FIELDS,
  ...TICKED,
  ...words("button link tab menuitem option treeitem"),
]);
const STRUCTURES = words(
  "heading table grid treegrid row cell gridcell columnheader rowheader dialog alertdialog alert " +
    "menu listbox tree group radiogroup img progressbar",
);
const SHAPES = words("circle rect ellipse polygon polyline line path");

/** What frameworks put on an element that they handle from above. */
const HOOKS =
  "[onclick], [onmousedown], [ondblclick], [data-action], [data-toggle], [data-bs-toggle], " +
  "[jsaction], [ng-click], [hx-get], [hx-post], [draggable=true], [aria-haspopup], [aria-expanded]";
const HANDS = /^(pointer|grab|move|all-scroll|.*-resize)$/;

/** The elements with a listener for presses, which only DevTools can tell. */
const listening = new WeakSet();

function declaredRole(element, tag) {
  const given = attribute(element, "role")?.trim().split(" ")[0];
  if (tag === "input") {
    const own = INPUT_ROLES[element.type] ?? "textbox";
    return given === "switch" || (given === "combobox" && own === "textbox") ? given : own;
  }
  if (tag === "select" && (element.multiple || element.size > 1)) return "listbox";
  if (element.isContentEditable && !element.parentElement?.isContentEditable) return "textarea";
  if (tag !== "textarea" && (CONTROLS.has(given) || STRUCTURES.has(given))) return given;
  if (tag === "a" && attribute(element, "href") !== null) return "link";
  if (tag === "th" && element.nextElementSibling?.localName === "td") return "rowheader";
  return given === "presentation" || given === "none" ? undefined : TAG_ROLES[tag];
}

/** Whether a script or a style makes a control of it. `cursor` is its parent's. */
function isScripted(element, style, cursor) {
  if (element === document.body || element === document.documentElement) return false;
  return (
    (style.cursor !== cursor && HANDS.test(style.cursor)) ||
    listening.has(element) ||
    (element.hasAttributes() &&
      (element.matches(HOOKS) || /^\d/.test(attribute(element, "tabindex"))))
  );
}

/** Whether one of its classes is one of these words, or ends with one. */
function hasClass(element, endings) {
  const classes = attribute(element, "class");
  return (
    classes !== null &&
    new RegExp(`(^|\\s)(?!no[nt]?-)([\\w-]*[-_])?(${endings})(\\s|$)`, "i").test(classes)
  );
}

/** What a scripted element's classes say that it is. */
function styledRole(element, hasText) {
  if (hasClass(element, "(dropdown|select)([-_]*(trigger|toggle|btn|button|control|selected))?")) {
    return hasText && !/^(text|user)-/.test(attribute(element, "class")) ? "combobox" : "button";
  }
  if (hasText) return "button";
  if (hasClass(element, "switch|toggle-?(switch|track|slider)")) return "switch";
  if (hasClass(element, "checkbox")) return "checkbox";
  return hasClass(element, "radio") ? "radio" : "button";
}

/** `input` is the element that has the state, which for a label is its hidden field. */
function statesOf(input, role) {
  const says = (name) => attribute(input, `aria-${name}`);
  const isMarked = (endings) => hasClass(input, endings);
  const states = [];
  // On a switch, such a class may only mean that it is off.
  const looksDisabled = /^(menuitem|option|tab)$/.test(role) && isMarked("disabled");
  if (input.matches(":disabled") || says("disabled") === "true" || looksDisabled)
    states.push("disabled");
  if (TICKED.has(role)) {
    const isNative = input.localName === "input";
    const said = says("checked") ?? String(isMarked("on|checked|active|enabled|selected"));
    states.push("checkable");
    if (input.indeterminate || said === "mixed") states.push("mixed");
    else if (isNative ? input.checked : said === "true") states.push("checked");
  } else if (says("pressed") === "true" || says("checked") === "true") {
    states.push("checked");
  } else if (!FIELDS.has(role)) {
    const isCurrent = (says("current") ?? "false") !== "false";
    const said = says("selected") ?? String(isCurrent || isMarked("active|selected|current"));
    if (said === "true") states.push("selected");
    else if (isMarked("checked|on")) states.push("checked");
  }
  const isOpen =
    input.localName === "summary" ? String(input.parentElement?.open) : says("expanded");
  if (isOpen === "true") states.push("expanded");
  if (isOpen === "false" && role !== "combobox") states.push("collapsed");
  if (role.endsWith("dialog") && (says("modal") === "true" || input.matches(":modal")))
    states.push("modal");
  return states;
}

/** What a page shows only by weight or colour, and names in a class. */
function markOf(element) {
  const classes = attribute(element, "class") ?? "";
  return classes.match(
    /(?<=^|\s|is-|--)(unread|starred|done|completed|overdue|invalid|error|locked)(?=\s|$)/,
  )?.[0];
}
