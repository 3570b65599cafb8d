// Loads the page's data file, which has the Markdown of the page and of its blocks.

// An error that only reloading the page can fix.
class OutdatedPage extends Error {}

let dataRequest = null; // The `version` of the page that the data was last requested for, and a `promise` of the data.

// Return a promise of the data of the page on screen. A failed request is forgotten, so the next call tries again.
function pageData() {
  const version = pageSetting("version");
  if (!dataRequest || dataRequest.version !== version) {
    const request = { version, promise: fetchData(version) };
    request.promise.catch(() => dataRequest === request && (dataRequest = null));
    dataRequest = request;
  }
  return dataRequest.promise;
}

async function fetchData(version) {
  // The query keeps a shared cache from answering with the file of an earlier build.
  const data = await fetchJson(`${pageSetting("markdown")}?v=${version}`);
  if (!version || data.version !== version) throw new OutdatedPage();
  return data;
}

// Return the message for an error of `pageData`.
const whyNotLoaded = (error) =>
  error instanceof OutdatedPage
    ? "Nothing was copied, because the site has a different version of this page now. Reload the page."
    : "Nothing was copied, because the Markdown could not be loaded. Try again.";

// Return Markdown from the data file with links to the server that this page came from. If the site has no `site_url`,
// each link is the placeholder `data.site` followed by a path, which starts at the host's root if it has a slash first.
function withRealLinks(markdown, data) {
  if (!data.site) return markdown;
  // These characters could end a Markdown link or an HTML attribute.
  const site = SITE.href.replace(/[()']/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
  const [start, ...links] = markdown.split(data.site);
  return start + links.map((rest) => (rest.startsWith("/") ? SITE.origin : site) + rest).join("");
}
