// An id for each item. It lasts as long as its node, and passes to the node that is plainly the same
// after a redraw. A node that is given another row's content gets a new one.

/** @type {Map<number, {node: WeakRef<Node>, input: WeakRef<Node>}>} */
const targets = new Map();
const ids = new WeakMap();
/** The id of an element's only text, which is replaced whenever that changes. */
const textIds = new WeakMap();
/** What the row around each id was about. */
const subjects = new Map();
/** The controls of the latest walk, which a click on something around them must miss. */
const controls = new WeakSet();
const TELLING_TEXTS = 3;
let lastId = 0;
/** The keys of the last looks at this address, the latest last. Null where several had one. */
let recent = { address: "", looks: [] };
/** One input may scroll away from a view and back. */
const LOOKS_KEPT = 3;

function targetOf(id) {
  const { node, input } = targets.get(id) ?? {};
  return node?.deref()?.isConnected
    ? { node: node.deref(), input: input.deref() ?? node.deref() }
    : undefined;
}

function ownerOf(item) {
  const parent = item.node.parentNode;
  return isText(item) && parent.firstChild === parent.lastChild
    ? [textIds, parent]
    : [ids, item.node];
}

/** What a row is about: its first words. */
function subjectOf(row) {
  const named = allIn(row.children).filter((it) => /\p{L}/u.test(it.name));
  const texts = named.filter((it) => !isControl(it) || it.role === "link");
  // Initials stand for a picture.
  return (texts.find((it) => !/^\p{Lu}{1,2}$/u.test(it.name)) ?? texts[0] ?? named[0])?.name ?? "";
}

/** Its first texts, numbers too, which tell it from rows with the same first words. */
function marksOf(row) {
  const texts = allIn(row.children).filter(
    (it) => (!isControl(it) || it.role === "link") && !isGlyph(it.name),
  );
  const whole = (it) => (it.name.endsWith("…") ? it.aliases?.[0] : undefined) ?? it.name;
  return texts.length ? texts.slice(0, TELLING_TEXTS).map(whole) : [subjectOf(row)];
}

function giveKeys(items, around, keys) {
  let context = "";
  for (const item of items) {
    const isRow = item.role === "row";
    // The first words of a tall row are others once an edge cuts it.
    const isCut = isRow && item.whole.height >= TALLEST_LINE && item.box.top > item.whole.top;
    item.subject = !isRow ? around.subject : isCut ? undefined : marksOf(item);
    const texts = isRow
      ? allIn(item.children)
          .filter((it) => !isControl(it))
          .map((it) => it.name)
      : [item.name];
    // A form's empty line looks as the one before it did, so such a row is known by its place too.
    const fields = isRow ? allIn(item.children).filter((it) => FIELDS.has(it.role)) : [];
    if (fields.length && !texts.some((text) => /\p{L}/u.test(text))) {
      texts.push(items.indexOf(item), ...fields.map((field) => field.value));
    }
    item.keys = [`${around.key}/${item.role} ${isRow ? item.subject : ""} ${texts}`];
    item.keys.push(`${item.keys[0]} after ${context}`);
    if (!isControl(item) && item.name) context = item.name;
    for (const key of item.keys) keys.set(key, keys.has(key) ? null : item);
    const isNamed = item.role !== "pane" && item.role !== "layer";
    giveKeys(
      item.children,
      {
        key: isNamed ? item.keys[keys.get(item.keys[0]) ? 0 : 1] : around.key,
        subject: item.subject,
      },
      keys,
    );
  }
}

/** `isALook` is false for a search of the whole page, whose items are not those that were shown. */
function identify(items, isALook) {
  const keys = new Map();
  giveKeys(items, { key: "" }, keys);
  const all = allIn(items);
  const looks = recent.address === location.href ? recent.looks : recent.looks.slice(-1);
  const earlierKeys = new Map(isALook ? looks.flat() : []);
  for (const item of all) {
    const [map, owner] = ownerOf(item);
    const own = map.get(owner);
    // Text and cells say for themselves what they are. A button that says "Delete" does not.
    const isRecycled =
      isALook && (isControl(item) || item.role === "row") && isAnotherRow(own, item);
    if (isRecycled) targets.delete(own);
    item.id = isRecycled ? undefined : own;
    if (isControl(item)) controls.add(item.node);
    else controls.delete(item.node);
  }
  for (const item of all) {
    const [map, owner] = ownerOf(item);
    const isHeir = (key) =>
      keys.get(key) === item && earlierKeys.get(key) && !targetOf(earlierKeys.get(key));
    item.id ??= earlierKeys.get(item.keys.find(isHeir)) || ++lastId;
    map.set(owner, item.id);
    if (targetOf(item.id)?.node !== item.node) {
      targets.set(item.id, {
        node: new WeakRef(item.node),
        input: new WeakRef(item.input ?? item.node),
      });
    }
    if (isALook && item.subject) subjects.set(item.id, item.subject);
  }
  if (!isALook) return;
  const latest = [...keys].map(([key, item]) => [key, item?.id]);
  recent = { address: location.href, looks: [...looks, latest].slice(-LOOKS_KEPT) };
  if (targets.size > all.length + 20000) {
    for (const id of [...targets.keys()].filter((id) => !targetOf(id))) {
      targets.delete(id);
      subjects.delete(id);
    }
  }
}

function isAnotherRow(id, item) {
  const earlier = subjects.get(id);
  if (!earlier || !item.subject) return false;
  // What is typed into a field may change its row's later texts, such as a sum.
  const count = FIELDS.has(item.role) ? 1 : Math.min(earlier.length, item.subject.length);
  return earlier.slice(0, count).some((text, at) => text !== item.subject[at]);
}
