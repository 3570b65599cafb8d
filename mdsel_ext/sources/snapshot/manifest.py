"""Which pages a published site has, from its mdsel.json or else its llms.txt."""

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
    file: str  # relative to the docs folder
    name: str  # of what has the page, in the store
    digest: str | None = None
    title: str | None = None
    url: str | None = None  # absolute, or relative to the index


class Manifest(NamedTuple):
    items: Mapping[str, ManifestEntry]  # by namespace
    warnings: list[str]
    is_snapshot: bool = False  # Otherwise the items are Markdown.
    site_url: str | None = None
    folder: str = ""  # where in the site it lies: a language's own folder, under i18n
    absolute_links: bool = False
    extensions: Mapping[str, Any] | None = None


def read_json(data: bytes, display_path: str) -> Any:
    if is_html(data):
        raise bad_snapshot(display_path, "the file is an HTML page, but JSON was expected.")
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise bad_snapshot(display_path, f"the file is not valid JSON ({error}). Publish the site again.") from None


def is_html(data: bytes) -> bool:
    return bool(re.match(rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<!--.*?-->\s*)?<(?:!doctype\s+html|html|head|body)\b", data))


def from_index(data: bytes, display_path: str) -> Manifest:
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
    if not (isinstance(value, str) and value):
        raise TypeError(value)
    return value


def _check_format(format: int, known: int, display_path: str) -> None:
    if format > known:
        problem = f"the file has format {format}, but this version reads only up to format {known}. Upgrade mdsel-ext."
        raise bad_snapshot(display_path, problem)


def _from_published_markdown(index: Mapping[str, Any], display_path: str) -> Manifest:
    """Its URLs may be those of another server, so each page is found by the end of its URL among the listed files."""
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
    from urllib.parse import unquote, urljoin

    display_path, folder = store.display_path("llms.txt"), store.display_path("")
    data = store.read("llms.txt")
    if is_html(data):
        raise bad_snapshot(display_path, "the file is an HTML page, but a list of links in Markdown was expected.")
    items: dict[str, ManifestEntry] = {}
    elsewhere = []
    for link in re.findall(r"(?m)^\s*[-*+]\s+\[.*?\]\(<?([^\s>)#?]+)", decode(data, display_path)):
        try:
            url = urljoin(folder, link)
            name = check_name(unquote(url.removeprefix(folder)), display_path)
        except (ValueError, MdselError):
            url = name = ""
        if not (url.startswith(folder) and is_page(name)):
            elsewhere.append(link)
            continue
        # `guide/index.md` and `guide.html.md` are how the page `guide.md` is published.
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
