// The inspector's keyboard shortcuts.

// Return whether the reader can see a block's start, or any part of it if it has no blocks inside.
// The middle of a long list does not count, because the list's first item may be far away.
function isInView(block, top) {
  const box = isShown(block) && boxOf([block]);
  if (!box || box.top >= innerHeight) return false;
  return box.top >= top || (box.bottom > top && !block.querySelector("[data-mdsel]"));
}

// Return the blocks that a step in this direction may lead to, in the order in which to try them.
function blocksAhead(direction) {
  const all = blocks();
  const top = headerBottom();
  const focused = blockAt(document.activeElement);
  const from = (bar.hidden ? [focused, chosen] : [chosen, focused]).find((block) => block && isInView(block, top));
  if (from) return direction > 0 ? all.slice(all.indexOf(from) + 1) : all.slice(0, all.indexOf(from)).reverse();
  // Start at the first block that begins in view, or else at the last one that begins above the view.
  const shown = all.filter(isShown);
  const topOf = (block) => block.getBoundingClientRect().top;
  const first = shown.find((block) => topOf(block) >= top && topOf(block) < innerHeight);
  return [first ?? shown.findLast((block) => topOf(block) < top) ?? shown[0]].filter(Boolean);
}

// Open the toolbar for the next (1) or the previous (-1) block, or for the first in view if the current one is not.
function step(direction) {
  // Skip the blocks that stay hidden even when their tabs and details are open.
  const block = blocksAhead(direction).find((block) => {
    openAround(block);
    return isShown(block);
  });
  if (!block) return;
  open(block); // The toolbar must be open before the dock is measured.
  reveal(block, dock.getBoundingClientRect().top - 8);
  focusOn(block);
  updateOverlay();
}

function focusToolbar() {
  if (bar.hidden) open([blockAt(document.activeElement), pointed, chosen].find((block) => block && isShown(block)));
  selectorButton.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !bar.hidden) return close();
  const isTyping =
    event.target.isContentEditable || event.target.matches?.("textarea, select, input:not([type=radio])");
  if (!event.altKey || event.ctrlKey || event.metaKey || isTyping) return;
  const keys = isOff ? {} : { ArrowDown: () => step(1), ArrowUp: () => step(-1), Enter: focusToolbar };
  const action = event.shiftKey ? event.code === "KeyI" && (() => turn(isOff)) : keys[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
});
