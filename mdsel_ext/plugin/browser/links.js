// Follows links of the form #mdsel=SELECTOR. A pinned link finds its block after a move, and reports a change.
// In the selector `install::#pip?pin=abc`, the prefix is `install::` and the path is `#pip`.

const LINK = "#mdsel=";
const MOVED = "mdsel-moved"; // The query parameter that marks a redirect to the block's new page.
const NAME = String.raw`#[^/?#\[\]]+(?:\[\d+\])?`;
const STEP = String.raw`(?:${NAME}|(?:block|heading):\w+\[\d+\])`;
// A stable selector, capturing its page prefix, its path and its pin.
const STABLE = new RegExp(String.raw`^([^#]+?::)?((?:document|root|${NAME})(?:/${STEP})*)(?:\?pin=(\w+))?$`);
const SITE = new URL("../../", document.currentScript.src); // The site's root. This script is in assets/mdsel/.

const linkTo = (block) => location.origin + location.pathname + LINK + encodeURIComponent(pinnedSelector(block));
const pinnedSelector = ({ dataset }) => dataset.mdsel + (dataset.mdselPin ? `?pin=${dataset.mdselPin}` : "");
const blockCalled = (path) => blocks().find(({ dataset }) => dataset.mdsel === path);

// Return the match of STABLE for the selector in the address, which may or may not be percent-encoded.
function linkedSelector() {
  const written = location.hash.slice(LINK.length);
  const forms = [written];
  try {
    forms.unshift(decodeURIComponent(written));
  } catch {
    // The selector has a stray percent sign, so it is not encoded.
  }
  const matches = forms.map((form) => STABLE.exec(form)).filter(Boolean);
  return matches.find(([, , path]) => blockCalled(path)) ?? matches[0];
}

// Highlight the linked block, scroll to it and focus it.
function highlight(block) {
  // Use an attribute, because Material styles only tables without a class.
  block.dataset.mdselTarget = "";
  // Wait until the theme has restored its own scroll position.
  setTimeout(() => {
    reveal(block, innerHeight - dock.offsetHeight, true);
    focusOn(block);
  }, 50);
}

// Return the block with this pin whose selector shares the longest prefix with `path`.
function nearestWith(pin, path) {
  // The added line feed is in no selector, so there is always a character that differs.
  const sharedLength = ({ dataset }) => [...`${path}\n`].findIndex((character, at) => dataset.mdsel[at] !== character);
  const withPin = blocks().filter(({ dataset }) => dataset.mdselPin === pin);
  const exact = withPin.find(({ dataset }) => dataset.mdsel === path);
  return exact ?? withPin.sort((one, other) => sharedLength(other) - sharedLength(one))[0];
}

// Return the URL of the other page that has this pin, or null.
async function otherPageWith(pin) {
  const index = new URL(pageSetting("pins") ?? new URL("mdsel-pins.json", SITE), location.href);
  const pages = await fetched(index)
    .then((response) => response.json())
    .catch(() => ({}));
  const urls = Object.keys(pages)
    .filter((url) => pages[url].includes(pin))
    .map((url) => new URL(url || "./", index));
  // If several pages have the pin, there is no way to know which one was meant.
  return urls.length === 1 && urls[0].pathname !== location.pathname ? urls[0] : null;
}

// Go to the block that the address links to, and show a notice if it has moved, changed or gone.
async function followLink() {
  for (const block of document.querySelectorAll("[data-mdsel-target]")) delete block.dataset.mdselTarget;
  if (!location.hash.startsWith(LINK)) return notice.hidden || say();
  const address = location.href;
  const [, prefix, path, pin] = linkedSelector() ?? [];
  if (!path) return say("This link's selector was not understood. Copy the link from the inspector.");
  const isHere = !prefix || prefix === pageSetting("prefix");
  const inItsPlace = isHere ? blockCalled(path) : undefined;
  const block = pin ? nearestWith(pin, path) : inItsPlace;
  if (block) {
    const hasMoved = block !== inItsPlace || new URLSearchParams(location.search).has(MOVED);
    say(hasMoved ? "The linked block has moved. This is where it is now." : undefined);
    return highlight(block);
  }
  const page = pin && (await otherPageWith(pin));
  if (address !== location.href) return; // The reader has moved on while the pins were loading.
  if (page && !new URLSearchParams(location.search).has(MOVED))
    return location.replace(`${page}?${MOVED}${location.hash}`);
  if (inItsPlace) {
    say("The linked block has changed or is gone. This block is in its place now.");
    return highlight(inItsPlace);
  }
  if (!isHere) return say(`This link points to a block on another page, ${prefix.slice(0, -2)}.`);
  if (path === "document" || path === "root") return say();
  const steps = path.split("/");
  const ancestor = steps.map((_, at) => blockCalled(steps.slice(0, at).join("/"))).findLast(Boolean);
  say(`The linked block is gone.${ancestor ? " It was in this part of the page." : ""}`);
  if (ancestor) setTimeout(() => reveal(ancestor, innerHeight, true), 50);
}

let shownPath = location.pathname;
onEachPage(() => {
  shownPath = location.pathname;
  followLink();
});
addEventListener("hashchange", followLink);
// Material's instant navigation does not fire `hashchange` for a link within the page.
window.location$?.subscribe((url) => setTimeout(() => url.pathname === shownPath && followLink()));
