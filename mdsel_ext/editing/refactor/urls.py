"""Rewriting a link's URL after a move, in the style that its author chose."""

import os
import posixpath
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from mdsel_ext.files import relative_path
from mdsel_ext.linking.targets import BY_FILE, LinkOrigin, Target
from mdsel_ext.text.urls import has_markdown_suffix, percent_encode, relative


def moved_path(origin: LinkOrigin, path: str, target: Target, moves: Mapping[str, str]) -> str:
    """Return the path that a link needs in order to reach the same target after the moves.

    `origin` is the page that contains the link. `path` is the link's URL without its query and its fragment. It is
    returned unchanged if it still works.
    """
    new_origin = moves.get(origin.file, origin.file)
    is_absolute = path.startswith("/") or bool(urlsplit(path).scheme)
    if target.file not in moves and (is_absolute or new_origin == origin.file):
        return path
    old = unquote(path)
    if origin.file.startswith("../") and target.file:  # A page outside the docs folder never moves, so the target did.
        folder = os.path.join(origin.site.docs_dir, os.path.dirname(new_origin))
        file = os.path.join(origin.site.docs_dir, moves[target.file])
        new = relative_path(file, folder) + ("/" if old.endswith("/") else "")
    elif target.named_by == BY_FILE:
        file = _joined(origin.file, old)
        file = moves.get(file.rstrip("/"), file)
        if is_absolute:
            new = f"/{file}"
        elif _joined(new_origin, old) == file:  # The old path still works.
            new = old
        else:
            new = relative(file, new_origin)
    else:
        new = _moved_url(origin, old, target, moves, is_absolute)
    if new == old:
        return path
    if old.startswith("./") and not new.startswith(("./", "../")):
        new = f"./{new}"
    return _encoded_like(path, new)


def _encoded_like(old: str, new: str) -> str:
    """Percent-encode the path `new`. Spaces and non-ASCII letters are encoded or not, as they are in the path `old`."""
    encodes_letters = old.isascii() and not unquote(old).isascii()
    spaces = "" if " " in old else r"\s"
    return percent_encode(new, rf"[{spaces}%#?()<>\"'\\]" + (r"|[^\x00-\x7f]" if encodes_letters else ""))


def _moved_url(origin: LinkOrigin, old: str, target: Target, moves: Mapping[str, str], is_absolute: bool) -> str:
    """Return the new, unquoted path of a link that names its target by the built URL, and not by the source file."""

    def url_of(file: str) -> str:
        return unquote(origin.layout.url_of(file))

    url = _joined(url_of(origin.file), old)
    if target.file and target.file in moves:
        url = url_of(moves[target.file])
        # Keep the old path's ending.
        if has_markdown_suffix(target.file) and url.endswith("/") and not old.endswith("/"):
            url = f"{url}index.html" if old.endswith("index.html") else url.rstrip("/")
    if is_absolute:
        site_url = unquote(origin.layout.site_url or "/")
        return (urlsplit(site_url).path if old.startswith("/") else site_url) + url
    origin_url = url_of(moves.get(origin.file, origin.file))
    return old if _joined(origin_url, old) == url else relative(url, origin_url)


def _joined(base: str, path: str) -> str:
    """Resolve a path against the file or URL `base`. The result has no leading `/`, and a folder ends in `/`."""
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(base), path)).lstrip("/")
    is_a_folder = posixpath.basename(path) in ("", ".", "..")
    if joined == ".":
        return ""
    return f"{joined}/" if is_a_folder else joined
