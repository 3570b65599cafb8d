// Helpers that find the block of an element, measure a block, and scroll it into view.
// A block is an element with a selector in its `data-mdsel` attribute. A section's block is its heading.

const blocks = () => [...document.querySelectorAll("[data-mdsel]")];

// A tab set keeps its labels and radio buttons outside the tabs' contents, but in the same order.
const contentsOf = (set) =>
  set.classList.contains("tabbed-alternate")
    ? [...set.querySelectorAll(":scope > .tabbed-content > .tabbed-block")]
    : [...set.querySelectorAll(":scope > .tabbed-content")];
const inputsOf = (set) => [...set.querySelectorAll(":scope > input")];

// Return the radio button that selects a tab, or undefined if the element is not a tab's content.
function inputOf(element) {
  const set = element.matches(".tabbed-block, .tabbed-content") && element.closest(".tabbed-set");
  return set ? inputsOf(set)[contentsOf(set).indexOf(element)] : undefined;
}

// Return the innermost block that an element belongs to, or null. An open tab's label belongs to that tab.
function blockAt(element) {
  const input = element.closest?.("label")?.control ?? element;
  if (input.matches?.(".tabbed-set > input")) {
    const tab = contentsOf(input.parentNode)[inputsOf(input.parentNode).indexOf(input)];
    if (input.checked && tab?.dataset.mdsel) return tab;
  }
  let found = element.closest?.("[data-mdsel], dd");
  // A description belongs to the term before it.
  while (found && !found.dataset.mdsel) found = found.previousElementSibling ?? blockAt(found.parentElement);
  return found ?? null;
}

// Return a section's heading level, or 0 for any other element.
const levelOf = (element) =>
  element.dataset.mdsel && /^H[1-6]$/.test(element.tagName) ? Number(element.tagName[1]) : 0;

// Return all elements of a block. A section or a definition includes later siblings, and a tab includes its label.
function elementsOf(block) {
  const elements = [block];
  const isEnd = (next) =>
    block.tagName === "DT"
      ? next.dataset.mdsel
      : next.matches(".footnote") || (levelOf(next) && levelOf(next) <= levelOf(block));
  if (levelOf(block) || block.tagName === "DT") {
    for (let next = block.nextElementSibling; next && !isEnd(next); next = next.nextElementSibling) {
      if (next.matches("dt, dd, [data-mdsel]") || next.querySelector("[data-mdsel]")) elements.push(next);
    }
  }
  return [...elements, ...(inputOf(block)?.labels ?? [])];
}

// Return the bounding box of the visible elements, or null if none is visible.
function boxOf(elements) {
  const boxes = elements.map((element) => element.getBoundingClientRect()).filter((box) => box.width || box.height);
  if (!boxes.length) return null;
  const edge = (pick, side) => boxes.map((box) => box[side]).reduce((one, other) => pick(one, other));
  return {
    left: edge(Math.min, "left"),
    top: edge(Math.min, "top"),
    right: edge(Math.max, "right"),
    bottom: edge(Math.max, "bottom"),
  };
}

// Return the innermost block that contains this one, or undefined if there is none.
function parentBlockOf(block) {
  const all = blocks();
  const contains = (other) => elementsOf(other).some((element) => element.contains(block));
  return all.slice(0, all.indexOf(block)).findLast(contains);
}

// Return the lower edge of the theme's fixed or sticky header, or 0 if there is none.
function headerBottom() {
  const isFixedOrSticky = (element) => ["fixed", "sticky"].includes(getComputedStyle(element).position);
  const bottoms = document
    .elementsFromPoint(innerWidth / 2, 1)
    .filter((element) => !element.matches(".mdsel-ui") && isFixedOrSticky(element))
    .map((element) => element.getBoundingClientRect().bottom);
  return Math.max(0, ...bottoms.filter((bottom) => bottom < innerHeight / 2));
}

// Return whether a block is displayed. The content of a closed details element may have a box, but is not displayed.
function isShown(block) {
  const isFolded = block.closest("details:not([open]) > :not(summary)");
  return !isFolded && Boolean(boxOf([block]));
}

// Return what the reader sees in place of a hidden block: the open tab of its set, or else a block around it.
function shownInPlaceOf(hidden) {
  for (let block = hidden; block; block = parentBlockOf(block)) {
    const tabs = inputOf(block) ? contentsOf(block.closest(".tabbed-set")) : [];
    const shown = [block, ...tabs].find((other) => other.dataset.mdsel && isShown(other));
    if (shown) return shown;
  }
}

// Open the tabs and details around a block.
function openAround(block) {
  for (let element = block; element; element = element.parentElement) {
    if (element.tagName === "DETAILS" && element !== block) element.open = true;
    const input = inputOf(element);
    if (input && !input.checked) input.click();
  }
}

// Open the tabs and details around a block, and scroll it to between the header and the y coordinate `floor`.
// A block that is already in view is scrolled only if `always` is true.
function reveal(block, floor = innerHeight, always = false) {
  openAround(block);
  const box = boxOf([block]);
  const top = headerBottom() + 16;
  if (box && (always || box.top < top || box.bottom > floor)) {
    const room = Math.max(0, floor - top - (box.bottom - box.top));
    scrollBy({ top: box.top - top - room / 3, behavior: "instant" });
  }
}

// Focus a block. For a table, focus its first cell: Material adds a class to the focused element, and it styles
// only tables without a class.
function focusOn(block) {
  const element = (block.tagName === "TABLE" && block.querySelector("th, td")) || block;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}
