"""A link's URL after files have moved, written as its author wrote it."""

import os
import posixpath
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from mdsel_ext.files import relative_path
from mdsel_ext.linking.targets import BY_FILE, LinkOrigin, Target
from mdsel_ext.text.urls import is_page, percent_encode, relative


def moved_path(origin: LinkOrigin, path: str, target: Target, moves: Mapping[str, str]) -> str:
    """`path` is the URL less its query and its fragment. It stays as it is if it still leads there."""
    holder = moves.get(origin.file, origin.file)
    is_absolute = path.startswith("/") or bool(urlsplit(path).scheme)
    if target.file not in moves and (is_absolute or holder == origin.file):
        return path
    old = unquote(path)
    if origin.file.startswith("../") and target.file:  # It never moves itself.
        folder, file = (
            os.path.join(origin.site.docs_dir, name) for name in (os.path.dirname(holder), moves[target.file])
        )
        new = relative_path(file, folder) + ("/" if old.endswith("/") else "")
    elif target.named == BY_FILE:
        file = _joined(origin.file, old)
        file = moves.get(file.rstrip("/"), file)
        new = f"/{file}" if is_absolute else old if _joined(holder, old) == file else relative(file, holder)
    else:
        new = _by_url(origin, old, target, moves, is_absolute)
    if new == old:
        return path
    if old.startswith("./") and not new.startswith(("./", "../")):
        new = f"./{new}"
    encodes_letters = old != path and path.isascii() and not old.isascii()
    spaces = "" if " " in path else r"\s"
    return percent_encode(new, rf"[{spaces}%#?()<>\"'\\]" + (r"|[^\x00-\x7f]" if encodes_letters else ""))


def _by_url(origin: LinkOrigin, old: str, target: Target, moves: Mapping[str, str], is_absolute: bool) -> str:
    def url_of(file: str) -> str:
        return unquote(origin.layout.url_of(file))

    url = _joined(url_of(origin.file), old)
    if target.file and target.file in moves:
        url = url_of(moves[target.file])
        if is_page(target.file) and url.endswith("/") and not old.endswith("/"):
            url = f"{url}index.html" if old.endswith("index.html") else url.rstrip("/")
    if is_absolute:
        site_url = unquote(origin.layout.site_url or "/")
        return (urlsplit(site_url).path if old.startswith("/") else site_url) + url
    holder = url_of(moves.get(origin.file, origin.file))
    return old if _joined(holder, old) == url else relative(url, holder)


def _joined(holder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(holder), path)).lstrip("/")
    is_a_folder = posixpath.basename(path) in ("", ".", "..")
    return "" if joined == "." else f"{joined}/" if is_a_folder else joined
