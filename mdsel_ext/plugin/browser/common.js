// Helpers that the inspector and the copy button share.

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

// Fetch a URL, and throw if the response has an error status.
async function fetched(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.status} for ${url}`);
  return response;
}
