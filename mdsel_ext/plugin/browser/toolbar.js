// The toolbar, which names one block and copies its selector, embed line, link or Markdown.

const bar = make("div", { className: "mdsel-bar", role: "toolbar", ariaLabel: "Block inspector", hidden: true });
dock.prepend(bar); // The Tab key then leads from the toolbar to the buttons of a notice.
const labels = make("div", { className: "mdsel-labels" }, bar);
const selectorLabel = make("span", { className: "mdsel-selector" }, labels);
const wordsLabel = make("span", { className: "mdsel-words", ariaLive: "polite" }, labels);
const actions = make("div", { className: "mdsel-actions" }, bar);

let chosen = null; // The block that the toolbar shows, or showed last.
let latestCopy = 0; // This changes whenever a copy that is still waiting for its Markdown should be given up.
let copiedTimer;
let blockNotice = null; // The content of the latest notice about the chosen block.

const withPrefix = (selector) => (pageSetting("prefix") ?? "") + selector;
const embedLine = (selector) => `--mdsel-- "${withPrefix(selector)}"`;

const selectorButton = button(actions, "Selector", "Copy selector", () => copy(withPrefix(chosen.dataset.mdsel)));
button(actions, "Embed", "Copy embed", copyEmbed);
button(actions, "Link", "Copy link", () => copy(linkTo(chosen)));
const markdownButton = button(actions, "Markdown", "Copy markdown", copyMarkdown);
const parentButton = button(actions, "↑", "Go to the block around this one", () => open(parentBlockOf(chosen)));
button(actions, "Turn off", "Turn off the inspector", () => turn(false)).className = "mdsel-quiet";
button(bar, "×", "Close the inspector", close).className = "mdsel-close";

// Show a notice that goes away with the chosen block.
function sayOfBlock(text, choices) {
  say(text, choices);
  blockNotice = notice.firstChild;
}

// Give up any copy in progress, and remove what the last one left on screen.
function resetCopying() {
  latestCopy++;
  clearTimeout(copiedTimer);
  if (notice.contains(blockNotice)) say();
  const words = Number(chosen?.dataset.mdselWords);
  wordsLabel.textContent = `${words} ${words === 1 ? "word" : "words"}`;
}

async function copy(text) {
  resetCopying();
  const run = latestCopy;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Browsers offer the clipboard only over HTTPS and on localhost.
    return window.prompt("Copy this:", text);
  }
  if (run !== latestCopy) return;
  const words = wordsLabel.textContent;
  wordsLabel.textContent = "Copied";
  copiedTimer = setTimeout(() => (wordsLabel.textContent = words), COPIED_MILLISECONDS);
}

// Copy an embed without a pin, and offer the pinned one.
function copyEmbed() {
  copy(embedLine(chosen.dataset.mdsel));
  if (!chosen.dataset.mdselPin) return;
  sayOfBlock(
    "This embed shows whatever is at the block's address, so it follows edits. " +
      "A pinned embed follows this exact content if it moves, and fails once it is edited.",
    [{ text: "Copy pinned embed", action: () => copy(embedLine(pinnedSelector(chosen))) }],
  );
}

async function copyMarkdown() {
  resetCopying();
  const run = latestCopy;
  wordsLabel.textContent = "Loading…";
  const data = await pageData().catch((error) => error);
  if (run !== latestCopy) return;
  resetCopying();
  if (data instanceof Error) {
    const reload = { text: "Reload", action: () => location.reload() };
    const retry = { text: "Try again", action: copyMarkdown };
    return sayOfBlock(whyNotLoaded(data), [data instanceof OutdatedPage ? reload : retry]);
  }
  const markdown = data.markdown[chosen.dataset.mdsel];
  if (markdown) copy(withRealLinks(markdown, data));
  else sayOfBlock("Nothing was copied, because this block's text on the site differs from its Markdown.");
}

// Show the toolbar for a block.
function open(block) {
  if (!block) return;
  chosen = block;
  showDock();
  resetCopying();
  selectorLabel.textContent = selectorLabel.title = withPrefix(block.dataset.mdsel);
  // A button with the `disabled` attribute would lose the focus.
  parentButton.ariaDisabled = String(!parentBlockOf(block));
  markdownButton.hidden = !pageSetting("markdown");
  // Safari allows copying only in direct response to a click, so fetch the Markdown before the click.
  if (!markdownButton.hidden) pageData();
  bar.hidden = false;
  updateOverlay();
}

function close() {
  resetCopying();
  const hadFocus = bar.contains(document.activeElement);
  bar.hidden = true;
  if (hadFocus) focusOn(chosen);
  updateOverlay();
}

// If the chosen block has been hidden, move the toolbar to what the reader sees in its place.
function leaveHiddenBlock() {
  if (bar.hidden || isShown(chosen)) return;
  const block = shownInPlaceOf(chosen);
  if (block) open(block);
  else close();
}
