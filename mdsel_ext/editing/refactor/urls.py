"""Rewriting a link's URL after a move, in the style that its author chose."""

import os
import posixpath
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from mdsel_ext.files import relative_path
from mdsel_ext.linking.targets import BY_FILE, LinkOrigin, Target
from mdsel_ext.site.languages import Languages
from mdsel_ext.text.urls import has_markdown_suffix, join_url_paths, percent_encode, relative


def moved_path(origin: LinkOrigin, path: str, syntax: str, target: Target, moves: Mapping[str, str]) -> str:
    """Return the path that a link needs in order to reach the same target after the moves.

    `origin` is the page that contains the link. `path` is the link's URL without its query and its fragment. It is
    returned unchanged if it still works.
    """
    new_origin = moves.get(origin.file, origin.file)
    is_absolute = path.startswith("/") or bool(urlsplit(path).netloc)
    if target.file not in moves and (is_absolute or new_origin == origin.file):
        return path
    old = unquote(path)
    if origin.file.startswith("../") and target.file and target.named_by == BY_FILE:
        # A page outside the docs folder never moves, so the target did.
        folder = os.path.join(origin.site.docs_dir, os.path.dirname(new_origin))
        file = os.path.join(origin.site.docs_dir, moves[target.file])
        new = relative_path(file, folder) + ("/" if old.endswith("/") else "")
    elif target.named_by == BY_FILE:
        file = _joined(origin.file, old)
        file = _moved_file(origin, file, target, moves)
        if is_absolute:
            new = f"/{file}"
        elif _joined(new_origin, old) == file:  # The old path still works.
            new = old
        else:
            new = relative(file, new_origin)
    else:
        new = _moved_url(origin, path, syntax, target, moves)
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


def _moved_file(origin: LinkOrigin, named: str, target: Target, moves: Mapping[str, str]) -> str:
    """Return the new path, from the docs folder, for a link that now has the path `named`.

    Under i18n, a link's path may differ from its target's: `a.md` in a French page leads to `a.fr.md`.
    """
    ending = "/" if named.endswith("/") and not has_markdown_suffix(target.file or "") else ""
    old_file = target.file or named.rstrip("/")
    new_file, new_origin = moves.get(old_file, old_file), moves.get(origin.file, origin.file)
    if languages := origin.layout.languages:
        language, (locale, _) = languages.language_of(new_origin), languages.split(named)
        if languages.language_of(new_file) in (language, languages.default):
            keeps_language = locale and languages.language_of(origin.file) != language and languages.by_folder
            return languages.join(language if keeps_language else locale, languages.split(new_file)[1]) + ending
    return named if new_file == old_file else new_file + ending


def _moved_url(origin: LinkOrigin, path: str, syntax: str, target: Target, moves: Mapping[str, str]) -> str:
    """Return the new, unquoted path of a link that names its target by the built URL, and not by the source file."""
    layout, old, parts = origin.layout, unquote(path), urlsplit(path)
    url = _joined(unquote(layout.base_of(origin.file, syntax)), old)
    if target.file and target.file in moves:
        url = unquote(layout.url_of(moves[target.file]))
        if layout.languages and has_markdown_suffix(target.file):
            url = _in_language_of_link(origin, layout.languages, path, syntax, moves[target.file])
        # Keep the old path's ending.
        if has_markdown_suffix(target.file) and url.endswith("/") and not old.endswith("/"):
            url = f"{url}index.html" if old.endswith("index.html") else url.rstrip("/")
    if parts.netloc or path.startswith("/"):
        site_path = "/" if layout.rewrites(path, syntax) and not parts.netloc else urlsplit(layout.site_url or "/").path
        return parts._replace(path=unquote(site_path) + url).geturl()
    base = unquote(layout.base_of(moves.get(origin.file, origin.file), syntax))
    return old if _joined(base, old) == url else relative(url, base)


def _in_language_of_link(origin: LinkOrigin, languages: Languages, path: str, syntax: str, file: str) -> str:
    """Return a page's URL in the language that a link's path asks for. An untranslated page has a URL in each."""
    layout = origin.layout
    resolved = layout.target(path, origin.file, syntax)
    folder = (layout.path_in_site(resolved.url if resolved else path) or "").partition("/")[0]
    is_a_fallback = folder in languages.locales and languages.language_of(file) == languages.default
    return unquote(layout.url_from(file, languages.join(folder, "index.md") if is_a_fallback else file))


def _joined(base: str, path: str) -> str:
    """Resolve a path against the file or URL `base`. The result has no leading `/`, and a folder ends in `/`."""
    return join_url_paths(posixpath.dirname(base), path).lstrip("/")
