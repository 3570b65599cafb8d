// Shows a handle beside the block under the pointer, which opens the toolbar, and turns the inspector on and off.
// The frame is the outline drawn around the block.

const OFF_STORAGE_KEY = "mdsel-inspector-off";
const handle = make("button", { type: "button", className: "mdsel-ui mdsel-handle", tabIndex: -1, hidden: true });
handle.title = handle.ariaLabel = "Inspect this block";
const frame = make("div", { className: "mdsel-ui mdsel-frame", hidden: true });

let pointed = null; // The block that has the handle.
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

// Turn the inspector on or off, remember the choice, and tell the reader.
function turn(isOn) {
  isOff = remembered(!isOn);
  pointed = null;
  close();
  const wayBack = "To turn it on, press Alt+Shift+I or add ?mdsel=on to the page's address.";
  if (isOn) say("The inspector is on.");
  else say(`The inspector is off. ${wayBack}`, [{ text: "Undo", action: () => turn(true) }]);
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
  put(handle, pointed && isShown(pointed) && handleBox(pointed));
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
addEventListener("scroll", updateOverlay, { capture: true, passive: true });
addEventListener("resize", updateOverlay);
// Each of these events may mean that a tab or a details element was opened or closed.
for (const name of ["click", "change", "toggle"]) {
  const update = () => {
    leaveHiddenBlock();
    updateOverlay();
  };
  addEventListener(name, () => setTimeout(update), { capture: true });
}

onEachPage(() => {
  pointed = chosen = null;
  resetCopying();
  bar.hidden = true;
  if (isOff && new URLSearchParams(location.search).get("mdsel") === "on") turn(true);
  updateOverlay();
});
