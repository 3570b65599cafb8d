"""Reading the list of a published site's pages from its mdsel.json, or else from its llms.txt."""

import json
import posixpath
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode
from mdsel_ext.snapshot.format import INDEX_FORMAT, SNAPSHOT_FORMAT
from mdsel_ext.sources.snapshot.store import Store, bad_snapshot, check_name
from mdsel_ext.text.urls import is_page, namespace_of

_NO_SNAPSHOT = "{}: the site has no snapshot, so its published Markdown is read and the pages' structure is a guess."


class ManifestEntry(NamedTuple):
    """One page of a published site."""

    file: str  # The path of the page's source, relative to the docs folder.
    name: str  # The name of the published file in the store.
    digest: str | None = None  # The digest of the published file, if the index has one.
    title: str | None = None
    url: str | None = None  # The page's URL, either absolute or relative to the index.


class Manifest(NamedTuple):
    """The pages of a published site, and the settings that are needed to read them."""

    items: Mapping[str, ManifestEntry]  # The pages, by namespace.
    warnings: list[str]
    is_snapshot: bool = False  # Whether the published files are parsed pages and not Markdown.
    site_url: str | None = None
    folder: str = ""  # The index's folder in the site. With the i18n plugin, each language has its own.
    absolute_links: bool = False
    extensions: Mapping[str, Any] | None = None


def read_json(data: bytes, display_path: str) -> Any:
    """Parse a published JSON file, and raise MdselError if it is not JSON."""
    if is_html(data):
        raise bad_snapshot(display_path, "the file is an HTML page, but JSON was expected.")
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
        if "snapshot" not in index:
            return _from_published_markdown(index, display_path)
        snapshot = index["snapshot"]
        _check_format(snapshot["format"], SNAPSHOT_FORMAT, display_path)
        items = {
            _require_text(document["namespace"]): ManifestEntry(
                _require_text(document["file_path"]),
                check_name(document["snapshot"]["path"], display_path),
                _require_text(document["snapshot"]["digest"]),
                str(document.get("title", "")),
                str(document.get("url", "")),
            )
            for document in index["documents"]
            if "snapshot" in document
        }
        missing = [document["file_path"] for document in index["documents"] if "snapshot" not in document]
        warnings = [f"{display_path}: {file} was skipped, because it is not in the snapshot." for file in missing]
        site_url, folder = snapshot["site_url"] and _require_text(snapshot["site_url"]), snapshot["folder"]
        absolute_links, extensions = bool(snapshot["absolute_links"]), dict(snapshot["extensions"])
        return Manifest(items, warnings, True, site_url, folder and _require_text(folder), absolute_links, extensions)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        problem = f"the field {error} is missing" if isinstance(error, KeyError) else "a field has the wrong type"
        raise bad_snapshot(display_path, f"the file is damaged or is not an mdsel.json: {problem}.") from None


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
    """Build a manifest from an index that has no snapshot.

    The index's URLs may point to another server, so each page is found by matching the end of its URL against the files
    that the index lists.
    """
    from urllib.parse import unquote

    files = index["files"]
    folder = next((posixpath.dirname(name) for name in files if name.endswith(("llms.txt", "llms-full.txt"))), "")
    items, warnings = {}, [_NO_SNAPSHOT.format(display_path)]
    for document in index["documents"]:
        parts = unquote(document.get("markdown_url", "")).split("/")
        ends = ("/".join(parts[start:]) for start in range(len(parts)))
        name = next((name for end in ends for name in (posixpath.join(folder, end), end) if name in files), None)
        if name is None:
            warnings.append(f"{display_path}: {document['file_path']} was skipped: its Markdown is not published.")
        else:
            stored_name = check_name(name.removeprefix(f"{folder}/"), display_path)
            entry = ManifestEntry(_require_text(document["file_path"]), stored_name, _require_text(files[name]))
            items[_require_text(document["namespace"])] = entry
    if index["documents"] and not items:
        raise bad_snapshot(
            display_path, "the site publishes neither a snapshot nor Markdown. Read its sources instead."
        )
    return Manifest(items, warnings)


def from_llms_txt(store: Store) -> Manifest:
    """Build a manifest from the links in a site's llms.txt that lead to Markdown files in the site's folder."""
    from urllib.parse import unquote, urljoin

    display_path, folder = store.display_path("llms.txt"), store.display_path("")
    data = store.read("llms.txt")
    if is_html(data):
        raise bad_snapshot(display_path, "the file is an HTML page, but a list of links in Markdown was expected.")
    items: dict[str, ManifestEntry] = {}
    elsewhere = []
    # The pattern captures the URL in `- [title](URL)`, without its query and fragment.
    for link in re.findall(r"(?m)^\s*[-*+]\s+\[.*?\]\(<?([^\s>)#?]+)", decode(data, display_path)):
        try:
            url = urljoin(folder, link)
            name = check_name(unquote(url.removeprefix(folder)), display_path)
        except (ValueError, MdselError):
            url = name = ""
        if not (url.startswith(folder) and is_page(name)):
            elsewhere.append(link)
            continue
        # The page `guide.md` is published as `guide/index.md` or as `guide.html.md`.
        short = re.sub(r"(?:/index)?(?:\.html)?$", "", namespace_of(name), count=1)
        if short not in items or items[short].name != name:
            namespace = namespace_of(name) if short in items else short
            items[namespace] = ManifestEntry(f"{namespace}.md", name)
    if not items:
        raise bad_snapshot(display_path, f"the file lists no Markdown page under {folder}.")
    warnings = [_NO_SNAPSHOT.format(folder)]
    if elsewhere:
        skipped = f"{len(elsewhere)} of its links, such as {elsewhere[0]}"
        warnings.append(f"{display_path}: mdsel skipped {skipped}. Only Markdown pages under {folder} are read.")
    return Manifest(items, warnings)
