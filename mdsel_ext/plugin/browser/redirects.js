// Send the reader on from an anchor that has moved. `entries` has pairs of an old id and its new URL. On the page of a
// redirect, `newPage` is the URL for every other visit. Lines that are only a comment are left out of the site.
(entries, newPage) => {
  const targets = new Map(entries), path = location.pathname, isFirst = !window.mdselRedirect;
  let handled;
  window.mdselRedirect = () => {
    // With Material's instant navigation, this function outlives its page.
    // It also announces one address several times, and each new navigation would cancel the one before.
    const isRepeat = handled === location.href;
    handled = location.href;
    if (isRepeat || location.pathname !== path) return;
    let id = location.hash.slice(1);
    try { id = decodeURIComponent(id).normalize(); } catch {}
    const url = targets.get(id) ?? (newPage && id ? newPage.split("#")[0] + location.hash : newPage);
    // The old address is replaced in the history, so that the Back button does not return to it.
    if (url) location.replace(url);
  };
  // Material scrolls to the fragment after it has swapped a page, which would cancel a navigation that started earlier.
  const later = () => setTimeout(window.mdselRedirect);
  const watch = () => {
    addEventListener("hashchange", later);
    addEventListener("pageshow", later);
    // Instant navigation does not fire `hashchange` for a link within the page.
    window.location$?.subscribe(later);
  };
  if (document.readyState === "loading") {
    window.mdselRedirect();
    addEventListener("DOMContentLoaded", watch);
  } else {
    later();
    if (isFirst) watch();
  }
}
