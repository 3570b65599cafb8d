// Adds "Copy page" and "View as Markdown" to each page whose head links to its Markdown.

const ICONS = {
  copy: "M9 9h11v12H9zM5 16H4V3h11v2",
  view: "M6 3h8l5 5v13H6zM14 3v5h5M9 13h7M9 17h7",
};

// Fill an element with an icon and a label, and return the label.
function withIcon(element, icon, text) {
  element.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
  return make("span", { textContent: text }, element);
}

async function markdownAt(url) {
  const response = await fetched(url);
  // Some servers answer with an HTML page instead of an error when a file is missing.
  if (response.headers.get("content-type")?.includes("html")) throw new Error(`no Markdown at ${url}`);
  return response.text();
}

function addButtons() {
  document.querySelector(".mdsel-page")?.remove();
  const url = document.querySelector('link[rel="alternate"][type="text/markdown"]')?.href;
  const content = ["article.md-content__inner", "[role=main]", "article", "main", "body"]
    .map((selector) => document.querySelector(selector))
    .find(Boolean);
  if (!url) return;
  const row = make("div", { className: "mdsel-page" });
  const copy = make("button", { type: "button" }, row);
  const label = withIcon(copy, "copy", "Copy page");
  withIcon(make("a", { href: url, type: "text/markdown" }, row), "view", "View as Markdown");
  const failure = make("p", { role: "alert" }, row);
  label.ariaLive = "polite";
  content.prepend(row);

  // Safari allows copying only in direct response to a click, so fetch the text before the click.
  let request = null; // A promise of the Markdown. A failed one gives null and is forgotten, so it is tried again.
  const load = () => (request ??= markdownAt(url).catch(() => (request = null)));
  for (const name of ["pointerenter", "focus"]) copy.addEventListener(name, load);
  copy.addEventListener("click", async () => {
    const markdown = await load();
    const notLoaded = "Copying failed: the page's Markdown could not be loaded. Reload the page and try again.";
    failure.textContent = markdown === null ? notLoaded : "";
    if (markdown === null) return;
    try {
      await navigator.clipboard.writeText(markdown);
      copy.style.minWidth = `${copy.offsetWidth}px`;
      label.textContent = "Copied";
      setTimeout(() => (label.textContent = "Copy page"), 2000);
    } catch {
      failure.textContent = "Copying failed: the browser did not allow it. View the Markdown, and copy it from there.";
    }
  });
}

// Do not wait for the images to load. Adding the buttons that late would shift the page while it is being read.
onEachPage(addButtons, "DOMContentLoaded");
