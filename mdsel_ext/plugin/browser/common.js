// Helpers that the inspector and the copy button share.

const SITE = new URL("../../", document.currentScript.src); // The site's root. This script is in assets/mdsel/.
const COPIED_MILLISECONDS = 2000; // How long "Copied" is shown.
const TIMEOUT_MILLISECONDS = 30000; // How long a request may take before it counts as failed.

const pageSetting = (name) => document.querySelector(`meta[name="mdsel-${name}"]`)?.content;

// Create an element with these properties, and append it to `parent` if there is one.
function make(tag, properties, parent) {
  const element = Object.assign(document.createElement(tag), properties);
  return parent ? parent.appendChild(element) : element;
}

// Call `action` whenever a page has loaded. Material's instant navigation swaps pages without a browser event, and
// announces them on `document$` instead.
function onEachPage(action, event = "load") {
  if (window.document$) window.document$.subscribe(action);
  else if (document.readyState === "complete") action();
  else addEventListener(event, action);
}

// Fetch a JSON file, and throw if that fails or takes too long. A cached copy is used only if the server confirms it.
async function fetchJson(url) {
  const response = await fetch(url, { cache: "no-cache", signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) });
  if (!response.ok) throw new Error(`${response.status} for ${url}`);
  return response.json();
}
