// What to call an element, and what a field holds.

const MAX_VALUE = 20000;
/** Text with no letter or digit is a picture. */
const isGlyph = (text) => !/[\p{L}\p{N}]/u.test(text);
const withoutIconFont = (text) => text.replace(/\p{Co}/gu, "");
const FILLERS = words(
  "icon icons btn button fa fas far fab bi svg img image glyphicon material mdi ui js is el sm xs md lg " +
    "png jpg jpeg gif webp active selected on hover focus focused state default corner all use",
);

/** The text in an element, without that of the fields in it. */
function textIn(element) {
  let text = "";
  const add = (node) => {
    if (node.nodeType === Node.TEXT_NODE) text += node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || NEVER_DRAWN.has(node.localName) || text.length > 600)
      return;
    if (node.matches("select, textarea, button") && node !== element) return;
    const style = getComputedStyle(node);
    if ((style.display === "none" && node !== element) || isPassword(node, style)) return;
    const gap = style.display === "inline" ? "" : " ";
    text += gap;
    for (const child of childrenOf(node)) add(child);
    text += gap;
  };
  add(element);
  return tidy(text);
}

/** The name that its author gave it, which goes before any text in it. */
function givenName(element) {
  const ids = attribute(element, "aria-labelledby")?.split(/\s+/) ?? [];
  const sources = ids.map((id) => element.getRootNode().getElementById(id)).filter(Boolean);
  return tidy(sources.map(textIn).join(" ")) || tidy(attribute(element, "aria-label"));
}

function captionOf(element) {
  const own =
    element.localName === "fieldset" ? element.querySelector(":scope > legend") : element.caption;
  return own?.nodeType ? textIn(own) : tidy([...(element.labels ?? [])].map(textIn).join(" "));
}

function tipOf(element) {
  const drawn =
    element.localName === "svg" ? element.querySelector(":scope > title")?.textContent : "";
  const tips = ["alt", "title", "data-tooltip", "data-title", "data-original-title"];
  return tidy(tips.map((name) => attribute(element, name)).find(Boolean) ?? drawn, 100);
}

/** A few words for something that has no name, from what its author called it in the code. */
function hintOf(element, style) {
  const icon = element.matches("img, use") ? element : element.querySelector("img, use, i, svg");
  const file = (url) => url?.match(/(?<!data:.*)([\w-]+)(\.\w+)?["')]*$/)?.[1];
  const ofIcon =
    icon &&
    (attribute(icon, "data-icon") ?? file(attribute(icon, "src") ?? attribute(icon, "href")));
  const picture = [style.backgroundImage, style.content].find((it) =>
    /^url\("[^d].{0,300}$/.test(it),
  );
  const sources = [
    ["data-action", "data-value", "data-color"].map((name) => attribute(element, name)).join(" "),
    ofIcon || file(picture),
    attribute(element, "class"),
    icon && attribute(icon, "class"),
    ["name", "id", "data-testid"].map((name) => attribute(element, name)).find(Boolean),
  ];
  for (const source of sources) {
    const parts = (source ?? "")
      .slice(0, 200)
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .split(/[\s_-]+/);
    const tells = (part) =>
      (part.length > 1 || (/[a-z]/.test(part) && part === parts.at(-1))) && !/\d{3}/.test(part);
    const telling = [...new Set(parts)].filter((part) => tells(part) && !FILLERS.has(part));
    if (telling.length) return tidy(telling.slice(0, 4).join(" "), 40);
  }
  return "";
}

/** Without the words that only say what its role says. */
function plainHintOf(element, style) {
  return tidy(
    hintOf(element, style).replace(
      /\b(checkbox|toggle|switch|compact|input|field|form|control|row)\b/g,
      "",
    ),
  );
}

/** The heading of the table's column that it is in. */
function columnOf(element) {
  const cell = element.closest("td");
  const headings = cell?.closest("table")?.rows[0].cells;
  const heading =
    headings?.length === cell?.parentElement.cells?.length && headings?.[cell.cellIndex];
  return heading?.localName === "th" ? textIn(heading) : "";
}

/** Of a swatch or a shape, as #rrggbb. */
function colourOf(element, style) {
  const isShape = SHAPES.has(element.localName);
  if (!isShape && (element.firstElementChild || !element.style?.backgroundColor)) return "";
  const parts = (isShape ? style.fill : style.backgroundColor).match(
    /^rgb\((\d+), (\d+), (\d+)\)$/,
  );
  return parts
    ? `#${parts
        .slice(1)
        .map((it) => Number(it).toString(16).padStart(2, "0"))
        .join("")}`
    : "";
}

function heldBy(element, role) {
  const tag = element.localName;
  if (tag === "select") return tidy([...element.selectedOptions].map((it) => it.label).join(", "));
  if (role === "file") return tidy([...element.files].map((file) => file.name).join(", "));
  if (tag === "input" || tag === "textarea")
    return element.value.slice(0, MAX_VALUE).toWellFormed();
  if (tag === "progress" || tag === "meter") return String(element.value);
  if (element.isContentEditable)
    return element.innerText.replace(/\n$/, "").slice(0, MAX_VALUE).toWellFormed();
  return (
    attribute(element, "aria-valuenow") ?? attribute(element, "aria-valuetext")
  )?.toWellFormed();
}

/** For a refusal, of whatever is in a click's way. */
function describe(element) {
  for (const at of lineOf(element)) {
    const style = getComputedStyle(at);
    const role = declaredRole(at, at.localName);
    if (!role && style.position === "static" && parentOf(at)) continue;
    const text = FIELDS.has(role) ? captionOf(at) : textIn(at);
    const name = tidy(givenName(at) || text || hintOf(at, style), 50);
    return `${role ?? "a layer"}${name && ` ${JSON.stringify(name)}`}`;
  }
  return "the edge of the page";
}
