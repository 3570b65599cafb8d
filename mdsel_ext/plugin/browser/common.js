// What the inspector and the copy button share.

function make(tag, properties, parent) {
  const element = Object.assign(document.createElement(tag), properties);
  return parent ? parent.appendChild(element) : element;
}

// Material's instant navigation swaps pages without any event of the browser's.
function onEachPage(action, event = "load") {
  if (window.document$) window.document$.subscribe(action);
  else if (document.readyState === "complete") action();
  else addEventListener(event, action);
}

async function fetched(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.status} for ${url}`);
  return response;
}
