// At rest, a handle in the margin marks the block that is pointed at. It opens a bar that copies that block's addresses.

const OFF = "mdsel-inspector-off";
const handle = make("button", { type: "button", className: "mdsel-ui mdsel-handle", tabIndex: -1, hidden: true });
handle.title = handle.ariaLabel = "Inspect this block";
const frame = make("div", { className: "mdsel-ui mdsel-frame", hidden: true });
const bar = make("div", { className: "mdsel-bar", role: "toolbar", ariaLabel: "Block inspector", hidden: true }, dock);
const labels = make("div", { className: "mdsel-labels" }, bar);
const selectorLabel = make("span", { className: "mdsel-selector" }, labels);
const wordsLabel = make("span", { className: "mdsel-words", ariaLive: "polite" }, labels);
const actions = make("div", { className: "mdsel-actions" }, bar);

let pointed = null; // the block that has the handle
let chosen = null; // the block that the bar is about, or last was
let pageData = null; // a promise of its blocks' Markdown
let markdown = null; // that of the chosen block
let isOff = remembered();

function remembered(value) {
  try {
    if (value !== undefined) localStorage.setItem(OFF, value ? "1" : "");
    return Boolean(localStorage.getItem(OFF));
  } catch {
    return Boolean(value); // The reader allows no storage.
  }
}

const selectorOf = (block) => (pageSetting("prefix") ?? "") + block.dataset.mdsel;
const copies = {
  Selector: () => selectorOf(chosen),
  Embed: () => `--mdsel-- "${pageSetting("prefix") ?? ""}${pinned(chosen)}"`,
  Link: () => linkTo(chosen),
  Markdown: () => markdown,
};
const buttons = {};
for (const [name, text] of Object.entries(copies)) {
  buttons[name] = button(actions, name, `Copy ${name.toLowerCase()}`, () => copy(text()));
}
const outwards = button(actions, "↑", "Go to the block around this one", () => open(holderOf(chosen)));
button(actions, "Turn off", "Turn off the inspector", () => turn(false)).className = "mdsel-quiet";
button(bar, "×", "Close the inspector", close).className = "mdsel-close";

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    wordsLabel.textContent = "Copied";
  } catch {
    // Browsers offer the clipboard only over HTTPS and on localhost.
    window.prompt("Copy this:", text);
  }
}

// A page that is not published has none. Nor has a block that the site shows in other words.
async function markdownOf(block) {
  const url = pageSetting("markdown");
  pageData ??=
    url &&
    fetched(url)
      .then((response) => response.json())
      .catch(() => null);
  const data = await pageData;
  const text = data?.markdown[block.dataset.mdsel];
  return data?.site ? text?.replaceAll(data.site, SITE) : text;
}

function open(block) {
  if (!block) return;
  chosen = block;
  showDock();
  const words = Number(block.dataset.mdselWords);
  selectorLabel.textContent = selectorLabel.title = selectorOf(block);
  wordsLabel.textContent = `${words} ${words === 1 ? "word" : "words"}`;
  outwards.disabled = !holderOf(block);
  buttons.Markdown.hidden = !pageSetting("markdown");
  buttons.Markdown.disabled = true;
  markdownOf(block).then((text) => {
    if (block === chosen) buttons.Markdown.disabled = !(markdown = text);
  });
  bar.hidden = false;
  place();
}

function close() {
  const hadFocus = bar.contains(document.activeElement);
  bar.hidden = true;
  if (hadFocus) focusOn(chosen);
  place();
}

function turn(isOn) {
  isOff = remembered(!isOn);
  pointed = null;
  close();
  const wayBack = "Alt+Shift+I turns it on, and so does ?mdsel=on after the page's address.";
  if (isOn) say("The inspector is on.");
  else say(`The inspector is off. ${wayBack}`, "Undo", "Undo", () => turn(true));
}

function put(element, box) {
  element.hidden = !box;
  if (!box) return;
  if (!element.isConnected) document.body.append(element);
  for (const [side, pixels] of Object.entries(box)) element.style[side] = `${pixels}px`;
}

function around({ left, top, right, bottom }) {
  return { left: left - 4, top: top - 4, width: right - left + 8, height: bottom - top + 8 };
}

function place() {
  const framed = bar.hidden ? handle.matches(":hover") && pointed : chosen;
  const whole = framed && boxOf(elementsOf(framed));
  put(frame, whole && around(whole));
  frame.style.clipPath = whole ? `inset(${Math.max(0, headerBottom() - whole.top + 4)}px 0 0)` : "";
  put(handle, pointed && handleBox(pointed));
}

// Left of the text's column, level with the top of what can be seen of the block.
function handleBox(block) {
  const box = boxOf([block, ...(block.tagName === "DT" ? elementsOf(block) : [])]);
  const column = blocks()[0]?.getBoundingClientRect().left;
  const top = box && Math.max(box.top, headerBottom() + 2);
  if (!box || top > Math.min(box.bottom, innerHeight) - 8) return null;
  // Where there is room, some is left for starting a selection beside the text.
  const gap = column > 40 ? 10 : 0;
  const width = gap ? 14 : Math.max(12, Math.min(20, column));
  return { left: Math.max(0, column - gap - width), top, width };
}

function point(block) {
  pointed = isOff ? null : block;
  place();
}

function step(direction) {
  const all = blocks();
  const focused = blockAt(document.activeElement);
  const from = bar.hidden ? (focused ?? chosen) : chosen;
  const inView = all.find((block) => block.getBoundingClientRect().top >= headerBottom());
  const block = all.includes(from) ? all[all.indexOf(from) + direction] : (inView ?? all.at(-1));
  if (!block) return;
  open(block);
  reveal(block, dock.getBoundingClientRect().top - 8);
  focusOn(block);
  open(block);
}

handle.addEventListener("click", () => {
  open(pointed);
  // The bar is not to hide its own block.
  const box = boxOf([chosen]);
  const hidden = Math.min(box.bottom + 12 - dock.getBoundingClientRect().top, box.top - headerBottom() - 12);
  if (hidden > 0) scrollBy({ top: hidden, behavior: "instant" });
});
// A click on the handle takes neither the focus nor the reader's selection.
handle.addEventListener("mousedown", (event) => event.preventDefault());

document.addEventListener("pointermove", ({ target, buttons: held, clientX, clientY, pointerType }) => {
  if (pointerType === "touch" || dock.contains(target)) return;
  if (target === handle) return place();
  if (held) return point(null);
  // On its way to the handle, the pointer crosses the margins of the blocks around.
  const box = pointed && boxOf(pointed.tagName === "DT" ? elementsOf(pointed) : [pointed]);
  const block = blockAt(target);
  const isBeside =
    box && clientX < box.left + 1 && clientY >= box.top - 4 && clientY <= Math.max(box.bottom, box.top + 28) + 4;
  point(isBeside && (!block || block.contains(pointed)) ? pointed : block);
});
document.addEventListener("pointerdown", ({ target }) =>
  dock.classList.toggle("mdsel-passive", !dock.contains(target)),
);
for (const name of ["pointerup", "pointercancel"]) {
  document.addEventListener(name, () => dock.classList.remove("mdsel-passive"));
}
document.addEventListener("pointerup", ({ target, pointerType }) => {
  if (pointerType === "touch" && !target.closest?.(".mdsel-ui")) point(blockAt(target));
});
document.addEventListener("focusin", ({ target }) => {
  if (!target.closest?.(".mdsel-ui") && target.matches?.(":focus-visible")) point(blockAt(target));
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !bar.hidden) return close();
  const isTyping =
    event.target.isContentEditable || event.target.matches?.("textarea, select, input:not([type=radio])");
  if (!event.altKey || event.ctrlKey || event.metaKey || isTyping) return;
  const toTheButtons = () => {
    open(bar.hidden ? (blockAt(event.target) ?? pointed ?? chosen) : chosen);
    buttons.Selector.focus();
  };
  const keys = isOff ? {} : { ArrowDown: () => step(1), ArrowUp: () => step(-1), Enter: toTheButtons };
  const action = event.shiftKey ? event.code === "KeyI" && (() => turn(isOff)) : keys[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
});
addEventListener("scroll", place, { capture: true, passive: true });
addEventListener("resize", place);
addEventListener("click", () => setTimeout(place)); // It may have opened a tab or details.

onEachPage(() => {
  pointed = chosen = pageData = null;
  bar.hidden = true;
  if (isOff && new URLSearchParams(location.search).get("mdsel") === "on") turn(true);
  place();
});
