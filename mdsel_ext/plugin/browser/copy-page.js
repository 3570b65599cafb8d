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

// Copy the page's Markdown. Return a message if that fails, or else "".
async function copyPage(data) {
  try {
    await navigator.clipboard.writeText(withRealLinks(data.page, data));
    return "";
  } catch {
    return "Nothing was copied, because the browser did not allow it. View the Markdown, and copy it from there.";
  }
}

function addButtons() {
  document.querySelector(".mdsel-page")?.remove();
  const url = document.querySelector('link[rel~="alternate"][type="text/markdown"]')?.href;
  const content = ["article.md-content__inner", "[role=main]", "article", "main", "body"]
    .map((selector) => document.querySelector(selector))
    .find(Boolean);
  if (!url) return;
  const row = make("div", { className: "mdsel-page" });
  const copy = make("button", { type: "button" }, row);
  const label = withIcon(copy, "copy", "Copy page");
  // A page with non-ASCII text has a copy that browsers decode correctly, whichever charset the server declares.
  const view = make("a", { href: new URL(pageSetting("text") ?? url, location.href) }, row);
  withIcon(view, "view", "View as Markdown");
  const failure = make("p", { role: "alert" }, row);
  label.ariaLive = "polite";
  content.prepend(row);

  // Safari allows copying only in direct response to a click, so fetch the text before the click.
  for (const name of ["pointerenter", "focus"]) copy.addEventListener(name, pageData);
  let copiedTimer;
  copy.addEventListener("click", async () => {
    clearTimeout(copiedTimer);
    copy.style.minWidth = `${copy.offsetWidth}px`;
    label.textContent = "Loading…";
    failure.textContent = "";
    const data = await pageData().catch((error) => error);
    if (!row.isConnected) return; // The reader has gone to another page in the meantime.
    failure.textContent = data instanceof Error ? whyNotLoaded(data) : await copyPage(data);
    label.textContent = failure.textContent ? "Copy page" : "Copied";
    copiedTimer = setTimeout(() => (label.textContent = "Copy page"), COPIED_MILLISECONDS);
  });
}

// Do not wait for the images to load. Adding the buttons that late would shift the page while it is being read.
onEachPage(addButtons, "DOMContentLoaded");
