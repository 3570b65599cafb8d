// Follows the block link in the address. If the pinned content is not at its old place, a block with the same pin is a
// "match". A match may be the linked block or only a twin of it, so no notice says for certain that a block has moved.

const MOST_PAGES_OFFERED = 3;
const MATCH_SHOWN =
  "The linked content is not where it was. This block has the same content, but it may be a copy and not the block " +
  "that was linked.";
const MAY_BE_A_COPY = "It may be the same block or a copy.";
const MOVE_SHOWN = "The linked block seems to have moved. This is the block that has its content now.";

let currentLink = null; // The link that was followed last. A search for an earlier one is given up.

function clearHighlight() {
  for (const block of document.querySelectorAll("[data-mdsel-target]")) delete block.dataset.mdselTarget;
}

// Highlight a block, scroll to it and focus it.
function highlight(block) {
  clearHighlight();
  // Use an attribute, because Material styles only tables without a class.
  block.dataset.mdselTarget = "";
  // Wait until the theme has restored its own scroll position.
  setTimeout(() => {
    reveal(block, innerHeight - dock.offsetHeight, true);
    focusOn(block);
  }, 50);
}

// Return this page's matches, starting with the one whose selector shares the longest prefix with the link's.
function matchesOf({ pin, path }) {
  // The added line feed is in no selector, so there is always a character that differs.
  const sharedLength = ({ dataset }) => [...`${path}\n`].findIndex((character, at) => dataset.mdsel[at] !== character);
  return blocksWith(pin).sort((one, other) => sharedLength(other) - sharedLength(one));
}

// Return the other pages that have a match, each as its `name` and the `url` that shows the match.
async function otherPagesWith({ pin }) {
  const index = new URL(pageSetting("pins") ?? new URL("mdsel-pins.json", SITE), location.href);
  return Object.entries(await fetchJson(index))
    .filter(([, pins]) => pins.split(" ").includes(pin))
    .map(([path]) => ({ name: decodeURIComponent(path) || "the home page", url: new URL(`./${path}`, index) }))
    .filter(({ url }) => ![url.pathname, `${url.pathname}index.html`].includes(location.pathname));
}

// Return the address that shows a link's match on another page.
const addressOn = (page, { pin, wasUnique, hash }) =>
  `${page.url}?${MOVED}=${pin}${wasUnique ? `&${UNIQUE}=${pin}` : ""}${hash}`;

// Return the block that has the link's selector now, if any.
const inItsPlace = ({ isHere, isRedirected, path }) => (isHere && !isRedirected ? blockCalled(path) : undefined);

// Return whether a block is the linked one. A section's pin changes with any edit under its heading, so a heading that
// its name identifies needs no pin. One that is identified by its position does.
const isLinked = (block, { pin, path }) =>
  !pin || block.dataset.mdselPin === pin || (levelOf(block) > 0 && !path.includes("["));

// Return whether to go straight to a match, and not just offer it. `path` is its path, if it is on this page.
function isLikelyMove(link, matchCount, path) {
  if (link.wasRepeated) return false;
  if (link.wasUnique && matchCount === 1) return true;
  // Twins are possible, so prefer a block at the old place, unless the match has only shifted within its section.
  const sectionOf = (path) => path?.replace(/\/block:.*/, "");
  return !inItsPlace(link) || sectionOf(path) === sectionOf(link.path);
}

// Show a match on this page, with a way back to the block at the old place if there is one.
function showMatch(link, matches) {
  const goBack = { text: "Show the old place", action: () => offerMatch(link, matches) };
  say(link.wasUnique && matches.length === 1 ? MOVE_SHOWN : MATCH_SHOWN, inItsPlace(link) ? [goBack] : []);
  highlight(matches[0]);
}

// Show the old place, and offer a match on this page.
function offerMatch(link, matches) {
  const choice = { text: "Show that block", action: () => showMatch(link, matches) };
  showOldPlace(link, `Another block on this page has the linked content. ${MAY_BE_A_COPY}`, [choice]);
}

// Show the old place, and offer the matches on other pages.
function offerPages(link, pages) {
  const where = pages.length === 1 ? "Another page has" : `${pages.length} other pages have`;
  const choices = pages
    .slice(0, MOST_PAGES_OFFERED)
    .map((page) => ({ text: `Go to ${page.name}`, action: () => location.assign(addressOn(page, link)) }));
  showOldPlace(link, `${where} the linked content. ${MAY_BE_A_COPY}`, choices);
}

// Show the block at the link's old place, or else what contained it. `more` is the rest of the notice.
function showOldPlace(link, more, choices) {
  const block = inItsPlace(link);
  if (block) {
    say(`This is the linked place, but its block has been edited or replaced. ${more}`, choices);
    return highlight(block);
  }
  clearHighlight();
  const steps = link.path.split("/");
  const ancestor = steps.map((_, at) => inItsPlace({ ...link, path: steps.slice(0, at).join("/") })).findLast(Boolean);
  const where = ancestor ? "is no longer in this part of the page" : "was not found at its address";
  say(`The linked block ${where}. ${more}`, choices);
  if (ancestor) setTimeout(() => reveal(ancestor, innerHeight, true), 50);
}

// Tell the reader that no published block has the linked content.
function showNotFound(link) {
  if (!link.isHere) say(`This link points to a block on another page, ${link.prefix.slice(0, -2)}.`);
  else showOldPlace(link, inItsPlace(link) ? "" : "It may have been edited or deleted.");
}

// Look for a match on the other pages, and go to it or offer it.
async function searchOtherPages(link) {
  const { pathname } = location;
  say("Looking for the linked block on other pages…");
  const pages = await otherPagesWith(link).catch(() => null);
  if (link !== currentLink || pathname !== location.pathname) return; // The reader has moved on in the meantime.
  if (!pages) {
    const retry = { text: "Try again", action: () => searchOtherPages(link) };
    showOldPlace(link, "The search of the other pages failed, so the linked content may be there.", [retry]);
  } else if (!pages.length) showNotFound(link);
  else if (pages.length === 1 && isLikelyMove(link, 1)) location.replace(addressOn(pages[0], link));
  else offerPages(link, pages);
}

// Go to the block that the address links to, and show a notice if it is not as it was.
function followLink() {
  currentLink = null;
  clearHighlight();
  if (!location.hash.startsWith(LINK)) return notice.hidden || say();
  const link = (currentLink = readLink());
  if (!link) return say("This link's selector was not understood. Copy the link from the inspector.");
  const block = inItsPlace(link);
  if (block && isLinked(block, link)) {
    say();
    return highlight(block);
  }
  if (link.isHere && ["document", "root"].includes(link.path) && blocks().length) return say();
  const matches = link.pin ? matchesOf(link) : [];
  if (matches.length) {
    const goes = link.isRedirected || isLikelyMove(link, matches.length, matches[0].dataset.mdsel);
    return goes ? showMatch(link, matches) : offerMatch(link, matches);
  }
  if (link.pin && !link.isRedirected) searchOtherPages(link);
  else showNotFound(link);
}

let shownPath = location.pathname;
onEachPage(() => {
  shownPath = location.pathname;
  followLink();
});
addEventListener("hashchange", followLink);
// Material's instant navigation does not fire `hashchange` for a link within the page.
window.location$?.subscribe((url) => setTimeout(() => url.pathname === shownPath && followLink()));
