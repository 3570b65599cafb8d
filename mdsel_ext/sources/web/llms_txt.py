"""Reading the list of a site's pages from its llms.txt, and from any llms.txt files that it lists in turn."""

import re
from urllib.parse import unquote

from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode
from mdsel_ext.sources.snapshot.manifest import llms_title
from mdsel_ext.sources.web.address import is_in_folder, may_be_html, namespace_at_path
from mdsel_ext.sources.web.downloads import Downloads
from mdsel_ext.sources.web.listing import PageListing, check_page_count
from mdsel_ext.text.urls import has_markdown_suffix, namespace_of

LLMS_NAME = "llms.txt"
# A list item or a line that starts with a link, up to the description that may follow its links.
_LISTING_LINE = re.compile(r"(?m)^[ \t]*(?:(?:[-*+]|\d+\.)[ \t]|\[).*?(?:\)[*_]*(?::| [-–—] )|$)")
_LINK = re.compile(r"\]\(<?([^\s>)#?]+)")  # The group is the URL, without its query and fragment.
_WHOLE_SITE = re.compile(r"/llms-[\w-]+\.txt$")  # A file such as llms-full.txt, which repeats the pages.


def listing_from_llms_txt(downloads: Downloads, folder: str) -> PageListing:
    """Return the pages in a folder that its llms.txt lists. Raise FILE_NOT_FOUND if it is missing or lists none."""
    client, listing, top = downloads.client, PageListing(folder), folder + LLMS_NAME
    files, seen, pages, skipped = [top], {top}, dict[str, None](), list[str]()
    for file in files:  # The list grows during the loop.
        try:
            path, text = _read(downloads, file, listing)
        except MdselError as error:
            if file == top:
                raise
            listing.errors.append(error)
            continue
        listing.title = llms_title(text) if file == top else listing.title
        for link in _LINK.findall("\n".join(_LISTING_LINE.findall(text))):
            target = client.path_of(link, path)
            if target is None or not is_in_folder(target, folder):
                skipped.append(link)
            elif target.endswith(f"/{LLMS_NAME}"):
                files += [] if target in seen else [target]
                seen.add(target)
            elif has_markdown_suffix(target) or may_be_html(target):
                pages[target] = None
            elif not _WHOLE_SITE.search(target):
                skipped.append(link)
            check_page_count(len(pages) + len(files) - 1, client.url_of(folder))
    _add_pages(listing, list(pages))
    listing.is_llms_txt = True
    url = client.url_of(top)
    if not (listing.paths() or listing.errors):
        raise MdselError("FILE_NOT_FOUND", f"{url}: the file lists no page under {client.url_of(folder)}.", file=url)
    if skipped:
        links = f"{len(skipped)} of its links, such as {skipped[0]}"
        listing.warnings.append(f"{url}: mdsel skipped {links}. Only pages under {client.url_of(folder)} are read.")
    return listing


def _read(downloads: Downloads, path: str, listing: PageListing) -> tuple[str, str]:
    """Return the path after any redirects and the text of an llms.txt, and record its fingerprint in the listing."""
    url = downloads.client.url_of(path)
    download = downloads.optional(path, listing.folder, lambda download: decode(download.body, url))
    listing.files[path] = download.fingerprint
    if not download.is_found:
        raise MdselError("FILE_NOT_FOUND", f"{url}: {download.problem()}.", file=url)
    return download.path, decode(download.body, url)


def _add_pages(listing: PageListing, paths: list[str]) -> None:
    """Add the listed pages in order. A page that is listed both as Markdown and as HTML is read as Markdown."""
    folder, by_markdown = listing.folder, dict[str, str]()
    for path in filter(has_markdown_suffix, paths):
        full_name = namespace_of(unquote(path[len(folder) :]))
        # The page `guide.md` is published as `guide/index.md` or as `guide.html.md`.
        namespace = re.sub(r"(?:/index)?(?:\.html)?$", "", full_name, count=1)
        # If another file has the short name, this one keeps its full name, or even its suffix.
        options = (namespace, full_name, unquote(path[len(folder) :]))
        by_markdown[next((name for name in options if name not in by_markdown), options[-1])] = path
    names = {path: namespace for namespace, path in by_markdown.items()}
    for path in paths:
        if path in names:
            listing.add(names[path], path)
        elif not has_markdown_suffix(path) and (namespace := namespace_at_path(path, folder)) not in by_markdown:
            listing.add(namespace, path)
