// The inspector. A handle in the margin marks the block under the pointer. Clicking the handle opens a toolbar that
// copies the block's selector, embed line, link or Markdown. The frame is the outline drawn around the block.
// This shares one scope with common.js, blocks.js, dock.js and links.js.

const OFF_STORAGE_KEY = "mdsel-inspector-off";
const handle = make("button", { type: "button", className: "mdsel-ui mdsel-handle", tabIndex: -1, hidden: true });
handle.title = handle.ariaLabel = "Inspect this block";
const frame = make("div", { className: "mdsel-ui mdsel-frame", hidden: true });
const bar = make("div", { className: "mdsel-bar", role: "toolbar", ariaLabel: "Block inspector", hidden: true }, dock);
const labels = make("div", { className: "mdsel-labels" }, bar);
const selectorLabel = make("span", { className: "mdsel-selector" }, labels);
const wordsLabel = make("span", { className: "mdsel-words", ariaLive: "polite" }, labels);
const actions = make("div", { className: "mdsel-actions" }, bar);

let pointed = null; // The block that has the handle.
let chosen = null; // The block that the toolbar shows, or showed last.
let pageData = null; // A promise of the page's data file, which has the Markdown of its blocks.
let markdown = null; // The Markdown of the chosen block.
let isOff = remembered();

// Return whether the reader has turned the inspector off. If `value` is passed, store it first.
function remembered(value) {
  try {
    if (value !== undefined) localStorage.setItem(OFF_STORAGE_KEY, value ? "1" : "");
    return Boolean(localStorage.getItem(OFF_STORAGE_KEY));
  } catch {
    return Boolean(value); // The browser blocks local storage.
  }
}

const selectorOf = (block) => (pageSetting("prefix") ?? "") + block.dataset.mdsel;
const copies = {
  Selector: () => selectorOf(chosen),
  Embed: () => `--mdsel-- "${pageSetting("prefix") ?? ""}${pinnedSelector(chosen)}"`,
  Link: () => linkTo(chosen),
  Markdown: () => markdown,
};
const buttons = {};
for (const [name, text] of Object.entries(copies)) {
  buttons[name] = button(actions, name, `Copy ${name.toLowerCase()}`, () => copy(text()));
}
const parentButton = button(actions, "↑", "Go to the block around this one", () => open(parentBlockOf(chosen)));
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

// Return a block's Markdown. There is none if the page is not published, or if the build changed the block's text.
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

// Show the toolbar for a block.
function open(block) {
  if (!block) return;
  chosen = block;
  showDock();
  const words = Number(block.dataset.mdselWords);
  selectorLabel.textContent = selectorLabel.title = selectorOf(block);
  wordsLabel.textContent = `${words} ${words === 1 ? "word" : "words"}`;
  parentButton.disabled = !parentBlockOf(block);
  buttons.Markdown.hidden = !pageSetting("markdown");
  buttons.Markdown.disabled = true;
  markdownOf(block).then((text) => {
    if (block === chosen) buttons.Markdown.disabled = !(markdown = text);
  });
  bar.hidden = false;
  updateOverlay();
}

function close() {
  const hadFocus = bar.contains(document.activeElement);
  bar.hidden = true;
  if (hadFocus) focusOn(chosen);
  updateOverlay();
}

// Turn the inspector on or off, remember the choice, and tell the reader.
function turn(isOn) {
  isOff = remembered(!isOn);
  pointed = null;
  close();
  const wayBack = "To turn it on, press Alt+Shift+I or add ?mdsel=on to the page's address.";
  if (isOn) say("The inspector is on.");
  else say(`The inspector is off. ${wayBack}`, "Undo", "Undo", () => turn(true));
}

// Position an overlay element at `box`, or hide it if there is no box.
function put(element, box) {
  element.hidden = !box;
  if (!box) return;
  if (!element.isConnected) document.body.append(element);
  for (const [side, pixels] of Object.entries(box)) element.style[side] = `${pixels}px`;
}

// Return the position and size of a frame around a box.
function around({ left, top, right, bottom }) {
  return { left: left - 4, top: top - 4, width: right - left + 8, height: bottom - top + 8 };
}

// Update the positions of the frame and the handle.
function updateOverlay() {
  const framed = bar.hidden ? handle.matches(":hover") && pointed : chosen;
  const whole = framed && boxOf(elementsOf(framed));
  put(frame, whole && around(whole));
  frame.style.clipPath = whole ? `inset(${Math.max(0, headerBottom() - whole.top + 4)}px 0 0)` : "";
  put(handle, pointed && handleBox(pointed));
}

// Return the handle's position, left of the text and level with the block's visible top, or null if out of view.
function handleBox(block) {
  const box = boxOf([block, ...(block.tagName === "DT" ? elementsOf(block) : [])]);
  const column = blocks()[0]?.getBoundingClientRect().left; // The left edge of the page's text.
  const top = box && Math.max(box.top, headerBottom() + 2);
  if (!box || top > Math.min(box.bottom, innerHeight) - 8) return null;
  // If there is room, leave a gap in which the reader can start selecting text.
  const gap = column > 40 ? 10 : 0;
  const width = gap ? 14 : Math.max(12, Math.min(20, column));
  return { left: Math.max(0, column - gap - width), top, width };
}

// Move the handle to a block, or hide it if the block is null.
function point(block) {
  pointed = isOff ? null : block;
  updateOverlay();
}

// Open the toolbar for the next (1) or the previous (-1) block. With no current block, start at the first in view.
function step(direction) {
  const all = blocks();
  const focused = blockAt(document.activeElement);
  const from = bar.hidden ? (focused ?? chosen) : chosen;
  const inView = all.find((block) => block.getBoundingClientRect().top >= headerBottom());
  const block = all.includes(from) ? all[all.indexOf(from) + direction] : (inView ?? all.at(-1));
  if (!block) return;
  open(block); // The toolbar must be open before the dock is measured.
  reveal(block, dock.getBoundingClientRect().top - 8);
  focusOn(block);
  open(block); // Revealing the block may have moved it.
}

handle.addEventListener("click", () => {
  open(pointed);
  // Scroll if the toolbar would cover its own block.
  const box = boxOf([chosen]);
  const covered = box.bottom + 12 - dock.getBoundingClientRect().top;
  const roomAbove = box.top - headerBottom() - 12;
  const distance = Math.min(covered, roomAbove);
  if (distance > 0) scrollBy({ top: distance, behavior: "instant" });
});
// A click on the handle must not move the focus or clear the reader's selection.
handle.addEventListener("mousedown", (event) => event.preventDefault());

document.addEventListener("pointermove", ({ target, buttons: held, clientX, clientY, pointerType }) => {
  if (pointerType === "touch" || dock.contains(target)) return;
  if (target === handle) return updateOverlay();
  if (held) return point(null);
  // Keep the handle in place while the pointer crosses the margins of enclosing blocks on its way there.
  const box = pointed && boxOf(pointed.tagName === "DT" ? elementsOf(pointed) : [pointed]);
  const block = blockAt(target);
  const isBeside =
    box && clientX < box.left + 1 && clientY >= box.top - 4 && clientY <= Math.max(box.bottom, box.top + 28) + 4;
  point(isBeside && (!block || block.contains(pointed)) ? pointed : block);
});
// During a drag that starts outside the dock, the dock ignores the pointer, so that text under it can be selected.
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
  const focusToolbar = () => {
    open(bar.hidden ? (blockAt(event.target) ?? pointed ?? chosen) : chosen);
    buttons.Selector.focus();
  };
  const keys = isOff ? {} : { ArrowDown: () => step(1), ArrowUp: () => step(-1), Enter: focusToolbar };
  const action = event.shiftKey ? event.code === "KeyI" && (() => turn(isOff)) : keys[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
});
addEventListener("scroll", updateOverlay, { capture: true, passive: true });
addEventListener("resize", updateOverlay);
addEventListener("click", () => setTimeout(updateOverlay)); // The click may have opened a tab or details.

onEachPage(() => {
  pointed = chosen = pageData = null;
  bar.hidden = true;
  if (isOff && new URLSearchParams(location.search).get("mdsel") === "on") turn(true);
  updateOverlay();
});
