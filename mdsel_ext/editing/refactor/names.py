"""Rewriting a path or a pattern that is relative to a folder, as in a config or an include."""

import os
import posixpath
from collections.abc import Mapping

from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.refactor.urls import moved_file, new_url
from mdsel_ext.files import relative_path
from mdsel_ext.linking.navigation import NAVIGATION, Reference, follow_reference, origin_of
from mdsel_ext.linking.targets import BROKEN, BY_URL
from mdsel_ext.site.globs import split_pattern
from mdsel_ext.site.listed_pages import REST_ENTRY
from mdsel_ext.text.urls import BUILT, has_markdown_suffix


def moved_name(change: PendingChange, name: str, folder: str, new_folder: str) -> str:
    """Return the name that leads from `new_folder` to what `name` leads to from `folder`. Both are full paths."""
    fixed, pattern = (name, "") if os.path.lexists(os.path.join(folder, name)) else split_pattern(name)
    path = change.moved(os.path.normpath(os.path.join(folder, fixed)))
    if os.path.normpath(os.path.join(new_folder, fixed)) == path:
        return name
    new = path if os.path.isabs(fixed) else relative_path(path, new_folder)
    if name.startswith("./") and not f"{new}/".startswith(("./", "../")):
        new = f"./{new}"
    if pattern:
        return pattern if new == "." and not name.startswith("./") else f"{new}/{pattern}"
    return f"{new}/" if name.endswith("/") else new


def moved_docs_name(pending: SiteChange, name: str, folder: str = "") -> str:
    """Return the new form of a name that is relative to a folder of the docs or, after a slash, to the docs folder."""
    path = pending.site.docs_dir if name.startswith("/") else pending.path_of(folder)
    slashes = name[: len(name) - len(name.lstrip("/"))]
    return slashes + moved_name(pending, name.lstrip("/"), path, pending.moved(path))


def updated_reference(pending: SiteChange, reference: Reference, anchors: Mapping[str, NewAnchors]) -> str:
    """Return the text that a navigation entry, a redirect's target or a post's link needs, and record it."""
    new = _updated_reference(pending, reference, anchors)
    pending.new_references[reference.path, reference.text] = new
    return new


def _updated_reference(pending: SiteChange, reference: Reference, anchors: Mapping[str, NewAnchors]) -> str:
    text, folder, site = reference.text, reference.folder, pending.site
    if rest := REST_ENTRY.match(text):  # In a folder's own file, the pattern is compared with names and not paths.
        has_path = rest[2] and rest[1] != "regex" and not folder
        return text[: rest.start(2)] + moved_docs_name(pending, rest[2]) if has_path else text
    origin, target = origin_of(pending.resolver, site, reference), follow_reference(pending.resolver, site, reference)
    if target.named_by == BY_URL and (target.file or target.redirected_to) and (target.status != BROKEN or target.page):
        return new_url(origin, origin.file, text, BUILT, target, pending.moves, anchors, is_in_page=False)
    if "://" in text or text.startswith(("//", "mailto:")):
        return text
    name, hash_sign, fragment = (
        (text, "", "") if origin.layout.exists(posixpath.join(folder, text)) else text.partition("#")
    )
    file = posixpath.normpath(posixpath.join(folder, name)).lstrip("/")
    if origin.layout.languages and target.file and target.file != file and has_markdown_suffix(target.file):
        # The name leads to one of the file's translations.
        new_file = moved_file(origin, origin.file, file, target, pending.moves)
        new_folder = pending.moves.get(folder, folder)
        name = name if new_file == file else posixpath.relpath(f"/{new_file}", f"/{new_folder}")
    else:
        name = moved_docs_name(pending, name, folder)
    page_anchors = anchors.get(target.redirected_to or target.file or file) if target.redirected_id is None else None
    if reference.kind == NAVIGATION and not fragment:  # A merged page's entry is removed, and never gets an anchor.
        return name + hash_sign
    if name and page_anchors and (new_page := page_anchors.file_for(fragment)):
        name = f"/{new_page}" if name.startswith("/") else posixpath.relpath(f"/{new_page}", f"/{folder}")
    new_fragment = page_anchors.updated(fragment) if page_anchors else fragment
    return name + ("#" if new_fragment else hash_sign) + new_fragment
