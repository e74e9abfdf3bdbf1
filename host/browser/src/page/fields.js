// Putting values into fields that take no typing, and making the others ready for it.

/** The target has been brought into view already. */
const IN_PLACE = { preventScroll: true };
const GIVES_THE_FOCUS_AWAY = "it gives the focus away, so no text was entered; click it, and look";
const MOST_LISTED = 25;
const FORMATS = {
  date: "2027-01-31",
  time: "14:30",
  month: "2027-01",
  week: "2027-W05",
  color: "#1a73e8",
  "datetime-local": "2027-01-31T14:30",
  __proto__: null,
};
const RICH_TAGS = words(
  "a b strong i em u s code pre p br div span ul ol li blockquote h1 h2 h3 h4 h5 h6 table thead tbody tr td th hr",
);

/** The list that a click has opened. The browser's own would be in no tree and no image. */
let openList;
/** A field whose `change` has been sent already, with the value that it was sent for. */
let announced;

/** The field that the text on its way is for. `hasStrayed` if it was kept out of another. */
let filling;

const refuse = (why) => ({ refusal: "unsettable", why });

function announce(input) {
  for (const type of ["input", "change"])
    input.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

/** A page may move the focus between its taking it and the text. */
function guardText(event) {
  if (!filling || !event.isTrusted || performance.now() > filling.until) return;
  if (holds(filling.input, focusedElement())) return;
  filling.hasStrayed = true;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function dropRepeatedChange(event) {
  if (!event.isTrusted || event.composedPath()[0] !== announced?.input) return;
  if (announced.input.value === announced.value) event.stopImmediatePropagation();
  announced = undefined;
}

/** The options that a value names, or else a refusal. */
function choicesFor(list, value) {
  const options = [...list.options].filter((option) => !option.matches(":disabled"));
  // The person's rules know a choice by its text, so a value only tells twins apart.
  const hasATwin = (own) => options.some((it) => it !== own && it.label === own.label);
  const named = (name) =>
    options.find((it) => tidy(it.label) === name) ??
    options.find((it) => tidy(it.label).toLowerCase() === name.toLowerCase()) ??
    options.find((it) => it.value === name && hasATwin(it));
  const isOne = named(tidy(value)) || !list.multiple;
  const names = isOne ? [value] : value.split(",").filter((it) => tidy(it));
  const chosen = names.map((name) => named(tidy(name)));
  const twins = options.filter((it) =>
    names.some((name) => tidy(name).toLowerCase() === tidy(it.label).toLowerCase()),
  );
  const differing = twins.filter((it) =>
    chosen.some((own) => own?.label === it.label && own.value !== it.value),
  );
  if (differing.length) {
    const values = twins
      .slice(0, MOST_LISTED)
      .map(
        (it) => `${JSON.stringify(tidy(it.value, 60))} ${tidy(it.closest("optgroup")?.label, 40)}`,
      );
    return refuse(
      `several choices have that text; give one of these values: ${tidy(values.join(", "), 600)}`,
    );
  }
  if (!chosen.includes(undefined)) return { chosen };
  const near = options.filter((it) => it.label.toLowerCase().includes(tidy(value).toLowerCase()));
  const offered = (near.length ? near : options).slice(0, MOST_LISTED);
  const listed = offered.map((it) => JSON.stringify(tidy(it.label, 60))).join(", ");
  return refuse(`it has no such choice; of its ${options.length}, give one such as ${listed}`);
}

function select(list, chosen) {
  const isSame =
    list.selectedOptions.length === chosen.length && chosen.every((option) => option.selected);
  list.focus(IN_PLACE);
  openList = undefined;
  if (!isSame) {
    if (list.multiple) for (const option of list.options) option.selected = chosen.includes(option);
    else chosen[0].selected = true;
    announce(list);
  }
  noteChange();
  return { done: true };
}

/** A click on a native list or on one of its options. */
function pressList({ id, adds }) {
  const node = targetOf(id)?.node;
  if (!node) return GONE;
  if (node.localName === "option") {
    const list = node.closest("select");
    const kept = adds && list.multiple ? [...list.selectedOptions] : [];
    return select(list, kept.includes(node) ? kept.filter((it) => it !== node) : [...kept, node]);
  }
  openList = openList === node ? undefined : node;
  node.focus(IN_PLACE);
  noteChange();
  return { done: true };
}

const hasAPicker = (input) =>
  input.localName === "input" && (input.type in FORMATS || input.type === "range");

/** The value as a field with a picker would hold it, or else a refusal. */
function pickedValue(input, given) {
  const [probe, value] = [input.cloneNode(), given.trim()];
  probe.value = input.type === "datetime-local" ? value.replace(" ", "T") : value;
  if (input.type === "range") {
    const range = `${input.min || 0} to ${input.max || 100} in steps of ${input.step || 1}`;
    const isKept = value !== "" && Number(probe.value) === Number(value);
    return isKept ? { picked: probe.value } : refuse(`it takes ${range}`);
  }
  const isKept =
    input.type === "color" ? probe.value === value.toLowerCase() : probe.value || !value;
  return isKept ? { picked: probe.value } : refuse(`it takes a value like ${FORMATS[input.type]}`);
}

/** What a value comes to for a field that takes no typing. Empty for any other. */
function planFor(input, value) {
  if (input.localName === "select") return choicesFor(input, value);
  // It would drop the other characters, and make 15 of 1,5.
  if (input.type === "number" && !/^(-?\d*\.?\d+(e[-+]?\d+)?)?$/i.test(value)) {
    return refuse("it takes only a number, such as -1200.5");
  }
  return hasAPicker(input) ? pickedValue(input, value) : {};
}

/** Whether it could take a value, without touching it. */
function checkField({ id, value }) {
  const input = targetOf(id)?.input;
  if (!input) return GONE;
  if (input.readOnly) return refuse("it is read-only; click it, and use what that opens");
  if (input.type === "file") return refuse("it takes files; use upload");
  const { refusal, why } = planFor(input, value);
  return {
    refusal,
    why,
    is_native: input.matches("input, select, textarea") || input.isContentEditable,
  };
}

/** `done` is false if the field is now ready for its text, with the old one selected. */
function fill({ id, value }) {
  const input = targetOf(id)?.input;
  if (!input) return GONE;
  const plan = planFor(input, value);
  if (plan.refusal) return plan;
  if (plan.chosen) return select(input, plan.chosen);
  input.focus(IN_PLACE);
  if (plan.picked !== undefined) {
    const isNew = input.value !== plan.picked;
    input.value = plan.picked;
    if (isNew) announce(input);
    return { done: true };
  }
  if (focusedElement() !== input) return refuse(GIVES_THE_FOCUS_AWAY);
  if (input.isContentEditable) getSelection().selectAllChildren(input);
  else input.select();
  filling = { input, until: performance.now() + GUARD_MS };
  return { done: false };
}

/** A page may save only on `change`, which by itself would wait until the focus leaves. */
function commit({ id, value }) {
  const hasStrayed = filling?.hasStrayed;
  filling = undefined;
  if (hasStrayed) return refuse(GIVES_THE_FOCUS_AWAY);
  const input = targetOf(id)?.input;
  if (!input || input.isContentEditable) return { done: true };
  const holdsIt = input.value === value;
  if (holdsIt) {
    announced = { input, value };
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }
  return { done: holdsIt };
}

function focus({ id }) {
  const input = targetOf(id)?.input;
  input?.focus(IN_PLACE);
  return input ? { done: focusedElement() === input } : GONE;
}

/** Formatting and links, with nothing that could run or load. */
function inertMarkup(html) {
  const parsed = new DOMParser().parseFromString(html, "text/html").body;
  for (const element of parsed.querySelectorAll("*")) {
    const href =
      element.localName === "a" &&
      /^(https?|mailto):/i.exec(attribute(element, "href") ?? "")?.input;
    if (NEVER_DRAWN.has(element.localName)) element.remove();
    else if (!RICH_TAGS.has(element.localName)) element.replaceWith(...element.childNodes);
    for (const name of Element.prototype.getAttributeNames.call(element))
      Element.prototype.removeAttribute.call(element, name);
    if (href) element.setAttribute("href", href);
  }
  return { html: parsed.innerHTML, plain: parsed.textContent };
}

/** Offers the text to the page, as a paste that no clipboard has seen. Gives what is left to type. */
function paste({ text, is_html }) {
  const field = focusedElement();
  if (!field || !document.hasFocus() || field.matches("iframe, frame"))
    return { is_elsewhere: true };
  const { html, plain } = is_html ? inertMarkup(text) : { plain: text };
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", plain);
  if (html) clipboardData.setData("text/html", html);
  const event = new ClipboardEvent("paste", {
    clipboardData,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  const isTaken =
    !field.dispatchEvent(event) ||
    (html && field.isContentEditable && document.execCommand("insertHTML", false, html));
  return { text: isTaken ? undefined : plain };
}

/** The visible text under a node with its spacing made plain, and where each character came from. */
function flatText(root) {
  const [places, walker] = [[], document.createTreeWalker(root, NodeFilter.SHOW_TEXT)];
  let [text, block] = ["", undefined];
  for (let node = walker.nextNode(); node && text.length < 2e6; node = walker.nextNode()) {
    const parent = node.parentElement;
    if (!parent?.checkVisibility() || isPassword(parent, getComputedStyle(parent))) continue;
    const own = [...lineOf(parent)].find((at) => getComputedStyle(at).display !== "inline");
    for (let at = own === block ? 0 : -1; at < node.length; at++) {
      const character = at < 0 || /\s/.test(node.data[at]) ? " " : node.data[at];
      if (character === " " && text.endsWith(" ")) continue;
      text += character;
      places.push([node, Math.max(at, 0)]);
    }
    block = own;
  }
  return { text, places };
}

function selectText({ id, prefix, text, suffix, selection }) {
  const root = id === undefined ? document.body : elementOf(targetOf(id)?.node ?? document);
  if (!root || root === document) return GONE;
  if (passwords.has(root)) return { refusal: "unselectable", why: "it holds a password" };
  const isField = root.matches("input, textarea");
  const plain = (it) => (isField ? it : it.replace(/\s+/g, " "));
  const flat = isField ? { text: root.value } : flatText(root);
  const whole = plain(prefix + text + suffix);
  const at = flat.text.indexOf(whole);
  if (at < 0)
    return { refusal: "unselectable", why: "it does not hold that text; read it with a `query`" };
  if (at !== flat.text.lastIndexOf(whole)) {
    return {
      refusal: "unselectable",
      why: "it holds that text several times; add a `prefix` or a `suffix`",
    };
  }
  const start = at + plain(prefix).length;
  const end = at + plain(prefix + text).length;
  if (isField) {
    if (root.selectionStart === null)
      return { refusal: "unselectable", why: "it selects only as a whole; use set_value" };
    root.focus(IN_PLACE);
    root.setSelectionRange(
      selection === "cursor_after" ? end : start,
      selection === "cursor_before" ? start : end,
    );
  } else {
    const [first, [last, offset]] = [flat.places[start], flat.places[Math.max(end - 1, start)]];
    const editor = [...lineOf(first[0].parentElement)].findLast((it) => it.isContentEditable);
    // Keys must not go on to whatever had the focus.
    if (editor) editor.focus(IN_PLACE);
    else focusedElement()?.blur();
    getSelection().setBaseAndExtent(...first, last, offset + 1);
    if (selection === "cursor_before") getSelection().collapseToStart();
    if (selection === "cursor_after") getSelection().collapseToEnd();
    scrollToBox(first[0], () => getSelection().getRangeAt(0).getClientRects()[0]);
  }
  noteChange();
  return { done: true };
}
