const one = (selector) => document.querySelector(selector);
const [canvas, keys, dialog] = ["canvas", "#keys", "#dialog"].map(one);
const context = canvas.getContext("2d");
const socket = new WebSocket(new URL("live", location.href).href.replace("http", "ws"));
socket.binaryType = "arraybuffer";

const WORDS = {
  callers: ["You are watching.", "Take over"],
  changing: ["Waiting for the current step to end…", "Cancel"],
  person: ["You have taken over. Calls wait, and nothing is captured.", "Give back"],
};
const BUTTONS = ["Left", "Middle", "Right", "Back", "Forward"];
/** Keys that do nothing by themselves, or whose text comes as an `input` event. */
const SILENT = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|Dead|Process|Unidentified)$/;
const PIXELS_PER_LINE = 35;

let driver = "callers";
let ending = "This page has ended. Enter /computer watch for a new one.";

const send = (message) => socket.send(JSON.stringify(message));
const pass = (input) => driver === "person" && send({ input });

// What the session says

function showState(state) {
  driver = state.driver;
  [one("#status").textContent, one("#switch").textContent] = WORDS[driver];
  one("#switch").hidden = false;
  document.body.className = driver;
  one("#handover").hidden = !state.handover;
  one("#handover").textContent =
    `You are asked to do a step, and then give back: “${state.handover}”`;
  enableControls();
  if (driver === "person") keys.focus();
}

function enableControls() {
  for (const control of document.querySelectorAll("nav button, #dialog :is(button, input)"))
    control.disabled = driver !== "person";
}

function showAction({ what, place }) {
  const mark = one("#mark");
  const { x, y, width, height } = place ?? { x: 4, y: 4, width: 0, height: 0 };
  const across = (length) => `${(100 * length) / canvas.width}%`;
  const down = (length) => `${(100 * length) / canvas.height}%`;
  Object.assign(mark.style, {
    left: across(x),
    top: down(y),
    width: across(width),
    height: down(height),
  });
  mark.firstChild.textContent = what;
  mark.hidden = false;
}

function showTabs({ all, dialog: message }) {
  const buttonFor = ([id, address]) => {
    const button = document.createElement("button");
    button.textContent = button.title = address || "about:blank";
    button.ariaCurrent = id === all[0][0] ? "page" : null;
    button.onclick = () => pass({ tab: id });
    return button;
  };
  one("#tabs").replaceChildren(...all.toSorted(([a], [b]) => a - b).map(buttonFor));
  one("nav").hidden = false;
  dialog.hidden = message === null;
  one("#dialog span").textContent = `The page says: “${message}”`;
  enableControls();
}

async function draw(bytes) {
  const head = new DataView(bytes);
  const [left, top, width, height] = [0, 2, 4, 6].map((at) => head.getUint16(at));
  const image = await createImageBitmap(new Blob([bytes.slice(8)]));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.drawImage(image, left, top);
  image.close();
  one("#nothing").hidden = true;
}

/** Patches must be drawn in order. A page that does not show asks for no more of them. */
let drawing = Promise.resolve();
const askForMore = () => requestAnimationFrame(() => send("drawn"));

socket.onmessage = ({ data }) => {
  if (data instanceof ArrayBuffer) {
    drawing = drawing.then(() => draw(data)).then(askForMore, askForMore);
    return;
  }
  const { state, action, tabs, nothing, replaced } = JSON.parse(data);
  if (state) showState(state);
  if (action) showAction(action);
  if (tabs) showTabs(tabs);
  if (nothing) one("#nothing").hidden = false;
  if (replaced) ending = "This page was opened somewhere else. Reload it to watch here.";
};

socket.onclose = () => {
  driver = document.body.className = "ended";
  for (const part of ["#switch", "#handover", "nav", "#dialog", "#screen"]) one(part).hidden = true;
  one("#status").textContent = ending;
};

// What the person does

one("#switch").onclick = () => send(driver === "callers" ? "take_over" : "give_back");
one("#back").onclick = () => pass("back");
dialog.onreset = () => pass({ answer: null });
dialog.onsubmit = (event) => {
  event.preventDefault();
  pass({ answer: one("#dialog input").value });
  one("#dialog input").value = "";
};

function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const within = (share, whole) => Math.min(Math.max(Math.floor(share * whole), 0), whole - 1);
  return {
    x: within((clientX - left) / width, canvas.width),
    y: within((clientY - top) / height, canvas.height),
  };
}

const modifiersOf = (event) => ({
  shift: event.shiftKey,
  control: event.ctrlKey,
  alt: event.altKey,
  super_key: event.metaKey,
});

/** The buttons that went down on the screen. A drag goes on outside of it. */
const held = new Set();

function passButton(event, is_down) {
  event.preventDefault();
  const [at, button, modifiers] = [pointOf(event), BUTTONS[event.button], modifiersOf(event)];
  pass({ button: { at, button, is_down, count: Math.min(event.detail, 3), modifiers } });
}

canvas.onmousedown = (event) => {
  keys.focus();
  held.add(event.button);
  passButton(event, true);
};
addEventListener("mouseup", (event) => held.delete(event.button) && passButton(event, false));
addEventListener("mousemove", (event) => {
  if (held.size || event.target === canvas) pass({ move: { at: pointOf(event) } });
});
canvas.oncontextmenu = () => driver !== "person";
canvas.onwheel = (event) => {
  event.preventDefault();
  const unit = [1, PIXELS_PER_LINE, canvas.height][event.deltaMode];
  const by = { x: Math.round(event.deltaX * unit), y: Math.round(event.deltaY * unit) };
  pass({ wheel: { at: pointOf(event), by } });
};

keys.onkeydown = (event) => {
  const { key, keyCode, ctrlKey, metaKey, altKey } = event;
  const isCharacter = [...key].length === 1;
  const isAltText = event.getModifierState("AltGraph") || (altKey && !/[a-z0-9]/i.test(key));
  const isText = isCharacter && (!(ctrlKey || metaKey || altKey) || isAltText);
  const pastes = (ctrlKey || metaKey) && key.toLowerCase() === "v";
  if (driver !== "person" || event.isComposing || SILENT.test(key) || isText || pastes) return;
  event.preventDefault();
  pass({ key: { name: key, code: keyCode, modifiers: modifiersOf(event) } });
};

function passText({ isComposing }) {
  if (isComposing || !keys.value) return;
  pass({ text: keys.value });
  keys.value = "";
}

keys.addEventListener("input", passText);
keys.addEventListener("compositionend", passText);
