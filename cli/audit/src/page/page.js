const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const rows = () => all(".rows > li");

const root = document.documentElement;

one("#theme").onclick = () => {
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
