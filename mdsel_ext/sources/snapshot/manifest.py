"""Reading the list of a published site's pages from its mdsel.json.

mdsel.json is called the index, and the list that is read from it is the manifest. A namespace is a page's
name in selectors, such as `guide/install`.
"""

import json
import posixpath
import re
from collections.abc import Container, Mapping
from typing import Any, NamedTuple

from mdsel_ext.site.config import checked_url
from mdsel_ext.snapshot.format import INDEX_FORMAT, SNAPSHOT_FORMAT
from mdsel_ext.sources.snapshot.store import bad_snapshot, check_name

NO_SNAPSHOT = (
    "{}: the site has no snapshot, so its Markdown is parsed with the default extensions and the pages' structure is "
    "a guess. Its lines and pins are not those of the site's source files."
)
HTML_FOR_JSON = "the file is an HTML page, but JSON was expected."
# Many servers answer with an HTML page in place of a file that they do not have.
HTML_ADVICE = "The server may be showing an error or login page. Check that the file is published and public."


class ListedPage(NamedTuple):
    """One page of a published site."""

    file: str  # The path of the author's Markdown file, relative to the docs folder.
    published_file: str  # The path of the file to read, relative to the index.
    digest: str  # The digest of the published file.
    title: str | None = None
    url: str | None = None  # The page's URL, either absolute or relative to the index.
    links: tuple[str, str] | None = None  # The path and the digest of the file with the page's links, if there is one.


class Manifest(NamedTuple):
    """The pages of a published site, and the settings that are needed to read them."""

    pages: Mapping[str, ListedPage]  # The pages, by namespace.
    warnings: list[str]
    is_snapshot: bool = False  # Whether the published files are parsed pages and not Markdown.
    site_url: str | None = None
    folder: str = ""  # The index's folder in the site. With the i18n plugin, each language has its own.
    absolute_links: bool = False  # Whether links that start with `/` are relative to the docs folder.
    host: str = ""  # The site generator, whose rules the links follow.
    extensions: Mapping[str, Any] | None = None  # The options of each Markdown extension, or None for the defaults.
    site_name: str | None = None
    redirects: Mapping[str, str] = {}  # The new address for each old one.
    old_urls: Mapping[str, str] = {}  # The URL of each redirected page's file, relative to the index.


def read_json(data: bytes, display_path: str) -> Any:
    """Parse a published JSON file, and raise MdselError if it is not JSON."""
    if is_html(data):
        raise bad_snapshot(display_path, f"{HTML_FOR_JSON} {HTML_ADVICE}")
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise bad_snapshot(display_path, f"the file is not valid JSON ({error}). Publish the site again.") from None


def is_html(data: bytes) -> bool:
    """Return whether the data starts like an HTML document."""
    # A byte order mark and a comment may come before the doctype or the first tag.
    return bool(re.match(rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<!--.*?-->\s*)?<(?:!doctype\s+html|html|head|body)\b", data))


def from_index(data: bytes, display_path: str) -> Manifest:
    """Build a manifest from an mdsel.json. It lists the snapshot's pages, or else the published Markdown files."""
    index = read_json(data, display_path)
    try:
        _check_format(index["format"], INDEX_FORMAT, display_path)
        manifest = (_from_snapshot if "snapshot" in index else _from_published_markdown)(index, display_path)
        return manifest._replace(site_name=str(index.get("site_name") or "") or None)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = f"the field {error} is missing" if isinstance(error, KeyError) else "a field has the wrong type"
        problem = f"the file is damaged or is not an mdsel.json: {cause}. Check the path, or publish the site again."
        raise bad_snapshot(display_path, problem) from None


def _from_snapshot(index: Mapping[str, Any], display_path: str) -> Manifest:
    """Build a manifest from an index that has a snapshot. `from_index` reports a missing or mistyped field."""
    snapshot = index["snapshot"]
    _check_format(snapshot["format"], SNAPSHOT_FORMAT, display_path)
    pages = {
        _require_text(document["namespace"]): ListedPage(
            file=_require_text(document["file_path"]),
            published_file=check_name(document["snapshot"]["path"], display_path),
            digest=_require_text(document["snapshot"]["digest"]),
            title=str(document.get("title", "")),
            url=str(document.get("url", "")),
            links=_links_file(document["snapshot"].get("links"), display_path),
        )
        for document in index["documents"]
        if "snapshot" in document
    }
    missing = [document["file_path"] for document in index["documents"] if "snapshot" not in document]
    return Manifest(
        pages,
        warnings=[_skipped(display_path, file, "it is not in the snapshot") for file in missing],
        is_snapshot=True,
        site_url=snapshot["site_url"] and checked_url(_require_text(snapshot["site_url"])),
        folder=snapshot["folder"] and _require_text(snapshot["folder"]),
        absolute_links=bool(snapshot["absolute_links"]),
        host=str(snapshot.get("host", "")),
        extensions=dict(snapshot["extensions"]),
        redirects={old: _require_text(new) for old, new in snapshot.get("redirects", {}).items()},
        old_urls={file: _require_text(url) for file, url in snapshot.get("old_urls", {}).items()},
    )


def _links_file(listed: Any, display_path: str) -> tuple[str, str] | None:
    return None if listed is None else (check_name(listed["path"], display_path), _require_text(listed["digest"]))


def _skipped(display_path: str, file: str, reason: str) -> str:
    return f"{display_path}: {file} was skipped, because {reason}. Read that page from the site's source files."


def _require_text(value: object) -> str:
    """Return a value if it is a non-empty string, and otherwise raise TypeError."""
    if not (isinstance(value, str) and value):
        raise TypeError(value)
    return value


def _check_format(format: int, known: int, display_path: str) -> None:
    """Raise MdselError if a format number is newer than the latest `known` one."""
    if format > known:
        problem = f"the file has format {format}, but this version reads only up to format {known}. Upgrade mdsel-ext."
        raise bad_snapshot(display_path, problem)


def _from_published_markdown(index: Mapping[str, Any], display_path: str) -> Manifest:
    """Build a manifest from an index that has no snapshot."""
    digests = index["files"]  # The digest of each published file, by its path from the site's root.
    # The index is in the same folder as llms.txt.
    folder = next((posixpath.dirname(name) for name in digests if name.endswith(("llms.txt", "llms-full.txt"))), "")
    pages, warnings = {}, [NO_SNAPSHOT.format(display_path)]
    for document in index["documents"]:
        name = _file_at_url(document.get("markdown_url", ""), folder, digests)
        if name is None:
            warnings.append(_skipped(display_path, document["file_path"], "its Markdown is not published"))
        else:
            published_file = check_name(name.removeprefix(f"{folder}/"), display_path)
            listed = ListedPage(_require_text(document["file_path"]), published_file, _require_text(digests[name]))
            pages[_require_text(document["namespace"])] = listed
    if index["documents"] and not pages:
        problem = "the site publishes neither a snapshot nor Markdown. Read its source files instead."
        raise bad_snapshot(display_path, problem)
    return Manifest(pages, warnings)


def _file_at_url(url: str, folder: str, files: Container[str]) -> str | None:
    """Return the one of `files` that matches the longest end of a URL, either inside `folder` or not, or else None.

    The start of the URL is ignored, because the site may have been published for another server.
    """
    from urllib.parse import unquote

    segments = unquote(url).split("/")
    endings = ("/".join(segments[start:]) for start in range(len(segments)))
    return next(
        (name for ending in endings for name in (posixpath.join(folder, ending), ending) if name in files), None
    )


def llms_title(text: str) -> str | None:
    """Return the site's name from the first heading of its llms.txt, or None if it has none."""
    from html import unescape

    heading = re.search(r"(?m)^# +(.+)", text)
    return heading and unescape(re.sub(r"\\(\W|_)", r"\1", heading[1])).strip()
