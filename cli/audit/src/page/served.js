// What only `agent web` adds to a page: it follows the log, keeps the theme, and stops all access.

const POLL_MS = 700;
/** This near to the end of the page, the reader is at it. */
const NEAR = 40;

if (localStorage.theme) root.dataset.theme = localStorage.theme;
one("#theme").addEventListener("click", () => (localStorage.theme = root.dataset.theme));

// The reader's place

let isFollowing = false;
let lastScroll = scrollY;

addEventListener("scroll", () => {
  if (scrollY + innerHeight >= root.scrollHeight - NEAR) isFollowing = true;
  else if (scrollY < lastScroll) isFollowing = false;
  lastScroll = scrollY;
});
document.addEventListener("click", () => (isFollowing = false));

// A row has its real height only once it is in view, so one scroll would fall short.
new ResizeObserver(() => isFollowing && scrollTo(0, root.scrollHeight)).observe(one("main"));

/** Each row as it came, before the reader opened or selected it. */
const asServed = new Map(rows().map((row) => [row.id, row.outerHTML]));

function replaceRow(shown, row) {
  row.classList.toggle("current", shown.matches(".current"));
  one("details", row)?.toggleAttribute("open", one("details[open]", shown) !== null);
  const hadFocus = shown.contains(document.activeElement);
  shown.replaceWith(row);
  if (hadFocus) row.focus({ preventScroll: true });
}

function patchRows(fresh) {
  const ids = new Set(fresh.map((row) => row.id));
  for (const row of rows()) if (!ids.has(row.id)) row.remove();
  let previous = null;
  for (const row of fresh) {
    const [shown, html] = [document.getElementById(row.id), row.outerHTML];
    if (!shown) previous ? previous.after(row) : one(".rows").prepend(row);
    else if (asServed.get(row.id) !== html) replaceRow(shown, row);
    asServed.set(row.id, html);
    previous = document.getElementById(row.id);
  }
}

// Following the log

/** With no session in its address, it would show whichever one wrote last. */
function stayWithSession() {
  const session = one("#others")?.dataset.session;
  if (session) history.replaceState(null, "", `?session=${session}${location.hash}`);
}

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.title = page.title;
  one("main").dataset.state = one("main", page).dataset.state;
  for (const part of ["#summary", "#others"]) one(part)?.replaceWith(one(part, page));
  if (one(".rows")) patchRows(all(".rows > li", page));
  stayWithSession();
  applyFilters();
}

/** The banner says that access is off. */
let saysOff = false;

async function follow() {
  try {
    const saidOff = saysOff;
    const state = await (await fetch("state")).text();
    if (saidOff && state.endsWith("on")) [saysOff, one("#stopped").hidden] = [false, true];
    if (state !== (one("main").dataset.state ?? state)) await refresh();
    one("#offline").hidden = true;
  } catch {
    one("#offline").hidden = false;
  }
  setTimeout(follow, POLL_MS);
}

stayWithSession();
follow();

one("#stop").onclick = async () => {
  const said = one("#stopped");
  [saysOff, said.hidden, said.textContent] = [false, false, "Stopping…"];
  try {
    const response = await fetch("stop", { method: "POST" });
    said.className = response.ok ? "note" : "alert";
    said.textContent = await response.text();
    saysOff = response.ok;
  } catch {
    said.className = "alert";
    said.textContent = "Nothing was stopped: agent web is not running. Run `agent computer stop`.";
  }
};
