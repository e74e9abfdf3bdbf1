const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const rows = () => all(".rows > li");

one("#theme").onclick = () => {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
};

// Screenshots. An export's are at the end of the file, which may still be loading.

function fill(image) {
  if (image.hasAttribute("src")) return;
  const data = document.getElementById(image.dataset.image);
  if (data?.nextSibling) image.src = data.textContent;
  else if (document.readyState === "loading") setTimeout(fill, 100, image);
  else markMissing(image);
}

function markMissing(image) {
  image.alt = "This screenshot is missing or damaged";
}

const nearScreen = new IntersectionObserver(
  (entries) =>
    entries.filter((e) => e.isIntersecting).forEach((e) => all("img", e.target).forEach(fill)),
  { rootMargin: "800px" },
);
rows()
  .filter((row) => one("img[data-image]", row))
  .forEach((row) => nearScreen.observe(row));
document.addEventListener("error", (event) => markMissing(event.target), true);

const zoomed = one("#zoom");

function zoom(shot) {
  if (!shot) return;
  fill(one("img", shot));
  zoomed.replaceChildren(shot.cloneNode(true));
  if (!zoomed.open) zoomed.showModal();
}

document.addEventListener("click", ({ target }) => {
  if (zoomed.open) zoomed.close();
  else zoom(target.closest(".shot"));
  const row = target.closest(".rows > li");
  if (row) select(row);
});

// Filters

function applyFilters() {
  if (!one("#toolbar")) return;
  const tag = one("[data-filter][aria-pressed=true]").dataset.filter;
  const wanted = one("#find").value.trim().toLowerCase();
  for (const row of rows()) {
    const tagged = !tag || row.classList.contains(tag);
    row.hidden = !tagged || (wanted !== "" && !row.textContent.toLowerCase().includes(wanted));
  }
  one("#nothing").hidden = rows().length === 0 || rows().some((row) => !row.hidden);
}

function chooseFilter(tag) {
  all("[data-filter]").forEach((button) => (button.ariaPressed = button.dataset.filter === tag));
  applyFilters();
}

all("[data-filter]").forEach(
  (button) => (button.onclick = () => chooseFilter(button.dataset.filter)),
);
one("#find")?.addEventListener("input", applyFilters);

// Stepping

const current = () => one(".rows > .current");

function select(row) {
  current()?.classList.remove("current");
  row.classList.add("current");
}

function goTo(row) {
  if (!row) return;
  select(row);
  if (zoomed.open) zoom(one(".shot", row));
  else row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

// While zoomed, it steps from screenshot to screenshot.
function step(by) {
  const stops = rows().filter((row) => !row.hidden && (!zoomed.open || one(".shot", row)));
  const at = stops.indexOf(current());
  goTo(at < 0 ? stops[0] : stops[at + by]);
}

function followAddress() {
  const row = document.getElementById(location.hash.slice(1));
  if (!row?.matches(".rows > li")) return;
  if (row.hidden) {
    one("#find").value = "";
    chooseFilter("");
  }
  goTo(row);
}

addEventListener("hashchange", followAddress);
followAddress();

const keys = {
  j: () => step(1),
  k: () => step(-1),
  ArrowRight: () => step(1),
  ArrowLeft: () => step(-1),
  o: () => one(".current details")?.toggleAttribute("open"),
  z: () => (zoomed.open ? zoomed.close() : zoom(one(".current .shot"))),
  "/": () => one("input[type=search]")?.focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select")) {
    if (event.target.id === "find" && event.key === "Enter") step(0);
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});

// `agent web` only: follow the log, and stop.

const asServed = new Map();
const remember = (row) => asServed.set(row.id, row.outerHTML.replace(" current", ""));

// Leaves unchanged rows alone, so that what is open, selected or scrolled to stays so.
function patchRows(fresh) {
  const list = one(".rows");
  const ids = new Set([...fresh.children].map((row) => row.id));
  rows()
    .filter((row) => !ids.has(row.id))
    .forEach((row) => row.remove());
  let previous = null;
  for (const row of [...fresh.children]) {
    let shown = document.getElementById(row.id);
    if (!shown || asServed.get(row.id) !== row.outerHTML) {
      remember(row);
      if (shown?.matches(".current")) row.classList.add("current");
      shown?.remove();
      previous ? previous.after(row) : list.prepend(row);
      shown = row;
    }
    previous = shown;
  }
}

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const end = () => document.documentElement.scrollHeight;
  const atEnd = scrollY > 0 && scrollY + innerHeight >= end() - 40;
  document.title = page.title;
  one("main").dataset.state = one("main", page).dataset.state;
  one("#summary").replaceWith(one("#summary", page));
  if (one(".rows")) patchRows(one(".rows", page));
  applyFilters();
  if (atEnd) scrollTo(0, end());
}

async function follow() {
  try {
    const state = await (await fetch("state")).text();
    if (state !== one("main").dataset.state) await refresh();
    one("#offline").hidden = true;
  } catch {
    one("#offline").hidden = false;
  }
  setTimeout(follow, 700);
}

if (one("main[data-state]")) {
  rows().forEach(remember);
  follow();
}

one("#stop")?.addEventListener("click", async () => {
  const said = one("#stopped");
  said.hidden = false;
  said.textContent = "Stopping…";
  try {
    const response = await fetch("stop", { method: "POST" });
    said.className = response.ok ? "note" : "alert";
    said.textContent = await response.text();
  } catch {
    said.className = "alert";
    said.textContent = "Nothing was stopped: agent web is not running. Run `agent computer stop`.";
  }
});
