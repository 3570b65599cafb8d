"""Rewriting a link's URL after a rename or a move, in the style that its author chose."""

import html
import os
import posixpath
import re
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.files import relative_path
from mdsel_ext.linking.targets import BY_FILE, EXTERNAL, LinkOrigin, Target
from mdsel_ext.site.languages import Languages
from mdsel_ext.text.urls import MARKDOWN, has_markdown_suffix, join_url_paths, percent_encode, relative

# What separates the segments of a URL. The `#` of an entity such as `&#39;` does not.
_SEPARATOR = re.compile(r"([/?]|(?<!&)#)")


def new_url(
    origin: LinkOrigin,
    new_origin: str,
    url: str,
    syntax: str,
    target: Target,
    moves: Mapping[str, str],
    anchors: Mapping[str, NewAnchors],
    is_in_page: bool = True,
) -> str:
    """Return the URL that a link needs in order to reach `target` from the page `new_origin` after a change.

    `origin` is the same page before the change. The URL is returned as it is if it still works or cannot be rewritten.
    A link in a config, which is not `is_in_page`, keeps a path even if it leads to `new_origin`.
    """
    is_on_another_site = target.status == EXTERNAL and target.file is None and re.match(r"/|[\w+.-]+:", url)
    if (is_on_another_site and not target.redirected_to) or not target.can_be_rewritten:
        return url
    before_fragment, hash_sign, fragment = url.partition("#")
    path, new_fragment = before_fragment.partition("?")[0], fragment
    file = target.redirected_to or target.file or ""
    page_anchors = anchors.get(file) if target.redirected_id is None else None
    if page_anchors and (fragment or not target.redirected_to):
        new_fragment = page_anchors.updated(fragment)
        if new_file := page_anchors.file_for(fragment):
            target, moves = target._replace(file=target.file or file), {target.file or file: new_file}
    file = moves.get(target.file or "", target.file or "")
    if not path and target.file and file != new_origin:  # The link and its target are no longer on one page.
        new_path = _path_between(origin, new_origin, file, syntax)
    else:
        new_path = path and _moved_path(origin, new_origin, path, syntax, target, moves)
    has_joined_target = file == new_origin and target.file != origin.file and not _is_absolute(path)
    if is_in_page and has_joined_target and new_fragment and path == before_fragment:
        new_path = ""
    return new_path + before_fragment.removeprefix(path) + ("#" if new_fragment else hash_sign) + new_fragment


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or bool(urlsplit(path).netloc)


def _path_between(origin: LinkOrigin, from_file: str, file: str, syntax: str) -> str:
    """Return the path of a link from one page to another. It names the file, unless the host would not rewrite that."""
    layout = origin.layout
    if origin.site.config_name is None or layout.rewrites(file, syntax):
        return _encoded_like("", relative(file, from_file))
    return layout.written_as(layout.url_from(file, from_file), from_file, syntax)


def spelled_like(written: str, url: str, new: str, syntax: str) -> str:
    """Return a new URL as it should replace `written`, which is the source of `url`.

    Each segment that stays keeps the author's escapes, entities and percent-encoding.
    """
    pieces, written_pieces = _SEPARATOR.split(url), _SEPARATOR.split(written)
    spellings = (
        dict(zip(map(unquote, pieces), written_pieces, strict=True)) if len(pieces) == len(written_pieces) else {}
    )
    new_pieces = _SEPARATOR.split(new)
    return "".join(
        spellings.get(unquote(piece), piece if syntax == MARKDOWN else html.escape(piece)) for piece in new_pieces
    )


def _moved_path(
    origin: LinkOrigin, new_origin: str, path: str, syntax: str, target: Target, moves: Mapping[str, str]
) -> str:
    """Return the new form of `path`, which is a link's URL without its query and its fragment."""
    is_absolute = _is_absolute(path)
    if target.file not in moves and (is_absolute or new_origin == origin.file):
        return path
    old = unquote(path)
    if origin.file.startswith("../") and target.file and target.named_by == BY_FILE:
        folder = os.path.join(origin.site.docs_dir, os.path.dirname(new_origin))
        file = os.path.join(origin.site.docs_dir, moves.get(target.file, target.file))
        new = relative_path(file, folder) + ("/" if old.endswith("/") else "")
    elif target.named_by == BY_FILE:
        file = moved_file(origin, new_origin, _joined(origin.file, old), target, moves)
        new = f"/{file}" if is_absolute else _relative_like(old, origin.file, file, new_origin)
    else:
        new = _moved_url(origin, new_origin, path, syntax, target, moves)
    if new == old:
        return path
    if old.startswith("./") and not new.startswith(("./", "../")):
        new = f"./{new}"
    return _encoded_like(path, new)


def _encoded_like(old: str, new: str) -> str:
    """Percent-encode the path `new`. Spaces and non-ASCII letters are encoded or not, as they are in the path `old`."""
    encodes_letters = old.isascii() and not unquote(old).isascii()
    spaces = "" if " " in old else r"\s"
    # A pipe would end a table's cell, a backtick could start code, and a colon in the first segment ends a scheme.
    unsafe = rf"[{spaces}%#?()<>\"'\\|`\x00-\x1f\x85\u2028\u2029]|&(?=\w+;)"
    encoded = percent_encode(new, unsafe + (r"|[^\x00-\x7f]" if encodes_letters else ""))
    first, slash, rest = encoded.partition("/")
    return encoded if urlsplit(old).scheme else first.replace(":", "%3A") + slash + rest


def moved_file(origin: LinkOrigin, new_origin: str, named: str, target: Target, moves: Mapping[str, str]) -> str:
    """Return the new path, from the docs folder, for a link that now has the path `named`.

    Under i18n, a link's path may differ from its target's: `a.md` in a French page leads to `a.fr.md`.
    """
    ending = "/" if named.endswith("/") and not has_markdown_suffix(target.file or "") else ""
    old_file = target.file or named.rstrip("/")
    new_file = moves.get(old_file, old_file)
    if languages := origin.layout.languages:
        language, (locale, _) = languages.language_of(new_origin), languages.split(named)
        if languages.language_of(new_file) in (language, languages.default):
            keeps_language = locale and languages.language_of(origin.file) != language and languages.by_folder
            return languages.join(language if keeps_language else locale, languages.split(new_file)[1]) + ending
    return named if new_file == old_file else new_file + ending


def _moved_url(
    origin: LinkOrigin, new_origin: str, path: str, syntax: str, target: Target, moves: Mapping[str, str]
) -> str:
    """Return the new, unquoted path of a link that names its target by the built URL, and not by the source file."""
    layout, old, parts = origin.layout, unquote(path), urlsplit(path)
    old_base = unquote(layout.base_of(origin.file, syntax))
    url = _joined(old_base, old)
    if target.file and target.file in moves:
        url = unquote(layout.url_of(moves[target.file]))
        if layout.languages and has_markdown_suffix(target.file):
            url = _in_language_of_link(origin, layout.languages, path, syntax, moves[target.file])
        # Keep the old path's ending.
        if has_markdown_suffix(target.file) and url.endswith("/") and not old.endswith("/"):
            url = f"{url}index.html" if old.endswith("index.html") else url.rstrip("/")
        elif f"/{url}".endswith("/index.html") and not old.endswith(".html"):
            url = url.removesuffix("index.html")
    if parts.netloc or path.startswith("/"):
        site_path = "/" if layout.rewrites(path, syntax) and not parts.netloc else urlsplit(layout.site_url or "/").path
        return parts._replace(path=unquote(site_path) + url).geturl()
    return _relative_like(old, old_base, url, unquote(layout.base_of(new_origin, syntax)))


def _relative_like(old: str, old_base: str, path: str, base: str) -> str:
    """Return a link from the file or URL `base` to `path`, which replaces the link `old` from `old_base`.

    If the author went up more folders than were needed, as in `../guide/a.md` from `guide/b.md`, the new link does too.
    """
    if _joined(base, old) == path:
        return old
    ups = re.match(r"(?:\.\./)*", old)
    if ups and ups[0] and old != relative(_joined(old_base, old), old_base):
        top = _joined(base, ups[0])
        if path.startswith(top) and not top.startswith("../"):
            return ups[0] + path.removeprefix(top)
    return relative(path, base)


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
