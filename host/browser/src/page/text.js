// All of a document's text as Markdown, one passage for each block. It is made as it is asked for.

const LONGEST_PASSAGE = 4000;
const TIME_TO_READ_MS = 2000;

/** The reading that the next page goes on with, unless the document has changed since. */
let reading;

function fieldText(element, role, style) {
  if (TICKED.has(role)) return statesOf(element, role).includes("checked") ? "[x]" : "[ ]";
  if (isPassword(element, style)) return "[password]";
  return `[${role === "button" ? element.value : (heldBy(element, role) ?? "")}]`;
}

const optionText = (option) => `- ${tidy(option.label)}${option.selected ? " (chosen)" : ""}`;

/** Whether its children stand side by side as the cells of one row. */
function isALine(element, style) {
  if (style.display === "table-row") return !element.querySelector("table");
  const isAcross =
    style.display.endsWith("grid") ||
    (style.display.endsWith("flex") && style.flexDirection.startsWith("row"));
  return isAcross && element.childElementCount > 1 && element.offsetHeight < 90;
}

/** Gives strings, and null where a passage ends. */
function* pieces(element, isInALine, found, depth = 0) {
  const tag = element.localName;
  if (NEVER_DRAWN.has(tag) || depth > MAX_DEPTH) return;
  const style = getComputedStyle(element);
  const role = declaredRole(element, tag);
  if (
    style.display === "none" ||
    (style.opacity === "0" && tag !== "input") ||
    style.contentVisibility === "hidden"
  )
    return;
  if (tag === "br") return yield isInALine ? " " : "\n";
  if (role === "frame") return found.frames.push(element);
  if (tag === "select" && role === "listbox") {
    for (const option of element.options) yield* [null, optionText(option), null];
    return;
  }
  if (tag === "input" || tag === "select" || tag === "textarea")
    return yield ` ${fieldText(element, role, style)} `;
  if (isPassword(element, style)) return;
  if (role === "img") return yield tipOf(element) && ` ![${tipOf(element)}] `;
  found.isPartial ||= isVirtual(element, style);

  const isBlock = !style.display.startsWith("inline") && style.display !== "contents";
  const startsALine = !isInALine && isALine(element, style);
  const isCell = style.display === "table-cell" && isInALine;
  const inlineGap = role === "button" ? " " : "";
  const gap = !isBlock ? inlineGap : isInALine ? " " : null;
  yield gap;
  if (style.display === "table-row" && startsALine) yield "| ";
  if (role === "heading" && !isInALine) yield `${"#".repeat(Number(tag[1]) || 2)} `;
  if (style.display === "list-item" && !isInALine) yield "- ";
  const isLink = role === "link" && !isBlock;
  if (isLink) yield "[";
  const keepsLines = style.whiteSpace.startsWith("pre") || style.whiteSpace === "break-spaces";
  for (const child of childrenOf(element)) {
    if (child.nodeType === Node.ELEMENT_NODE) {
      yield* pieces(child, isInALine || startsALine, found, depth + 1);
      if (startsALine && style.display !== "table-row") yield "\t";
    } else if (child.nodeType === Node.TEXT_NODE && style.visibility === "visible") {
      for (let at = 0; at < child.length; at += LONGEST_PASSAGE) {
        const part = withoutIconFont(child.substringData(at, LONGEST_PASSAGE));
        const plain =
          keepsLines && !isInALine
            ? part.replace(/ /g, "\u00a0").replace(/\t/g, "\u00a0\u00a0")
            : part.replace(/\s+/g, " ");
        yield isInALine ? plain.replace(/\|/g, "\\|") : plain;
      }
    }
  }
  if (isLink) yield "]";
  if (isCell) yield " | ";
  yield gap;
}

/** Whether a list makes only the rows that are near the view. */
function isVirtual(element, style) {
  const claimed = Number(attribute(element, "aria-rowcount") ?? 0);
  if (claimed < 0 || (claimed && claimed > element.querySelectorAll("tr, [role=row]").length))
    return true;
  if (Number(attribute(element, "aria-setsize")) > element.parentNode?.childElementCount)
    return true;
  if (
    !scrolls(style.overflowY) ||
    element.scrollHeight < 3 * element.clientHeight ||
    !element.clientHeight
  )
    return false;
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT, (node) =>
    /\S/.test(node.data) ? 1 : 3,
  );
  const [first, last] = ["firstChild", "lastChild"].map((end) => {
    walker.currentNode = element;
    return walker[end]() && boxesOf(walker.currentNode);
  });
  return (
    Boolean(first?.length && last?.length) &&
    last.at(-1).bottom - first[0].top < element.scrollHeight / 2
  );
}

function* passagesOf(root, found) {
  if (root.localName === "select") {
    for (const option of root.options) yield { place: "", text: optionText(option) };
    return;
  }
  let [text, place] = ["", ""];
  const finished = () => {
    const cells = text.split("\t").map((cell) =>
      cell
        .replace(/ +/g, " ")
        .replace(/ ?\n ?/g, "\n")
        .trim(),
    );
    const line = cells
      .filter(Boolean)
      .join(" | ")
      .replace(/\u00a0/g, " ")
      .toWellFormed();
    text = "";
    if (line.startsWith("#")) place = tidy(line.replace(/^#+/, ""), 60);
    return /^(-|#+)?$/.test(line) ? [] : [{ place, text: line }];
  };
  for (const piece of pieces(root, false, found)) {
    text += piece ?? "";
    // A list's mark waits for the block that it stands before.
    if (piece === null ? text.trim() !== "-" : text.length > LONGEST_PASSAGE) yield* finished();
  }
  yield* finished();
}

function readText({ id, offset, bytes }) {
  const root =
    id === undefined
      ? (document.body ?? document.documentElement)
      : elementOf(targetOf(id)?.node ?? document);
  if (!root || root === document) return GONE;
  if (reading?.root !== root || reading.changes !== watch.changes || offset === 0) {
    const found = { frames: [], isPartial: false };
    reading = { root, changes: watch.changes, found, made: [], rest: passagesOf(root, found) };
  }
  const { made, rest, found } = reading;
  const [end, passages] = [performance.now() + TIME_TO_READ_MS, []];
  let [at, room, isDone] = [offset, bytes, false];
  while (room > 0 && (performance.now() < end || !passages.length) && !isDone) {
    while (made.length <= at && !isDone) {
      const next = rest.next();
      if (next.done) isDone = true;
      else made.push(next.value);
    }
    if (at < made.length) room -= passages[passages.push(made[at++]) - 1].text.length + 3;
  }
  return {
    passages,
    is_done: isDone,
    is_partial: found.isPartial,
    frames: isDone ? found.frames.map(frameId) : [],
  };
}

function frameId(node) {
  const item = { node, role: "frame", name: "", children: [] };
  identify([item], false);
  return item.id;
}
