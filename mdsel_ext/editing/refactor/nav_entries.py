"""Adding a new page to a site's navigation, and removing a deleted one. Pages are relative to the docs folder."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.refactor.nav_lists.document import ListedItem
from mdsel_ext.editing.refactor.nav_lists.files import NavFile, is_used, nav_files
from mdsel_ext.editing.refactor.nav_lists.paths import NavPaths, emptied_folders
from mdsel_ext.editing.verify.navigation import pages_in_navigation
from mdsel_ext.editing.verify.sites import SiteVersions, side_effect
from mdsel_ext.excerpts.relink import Edit, apply_edits
from mdsel_ext.linking.navigation import entries_in
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.text.words import one_line


def list_new_page(change: PendingChange, site: SiteConfig, file: str, after: str, title: str) -> None:
    """List the page `file`, which an earlier step has created, directly after the page `after`.

    `title` is plain text. Each language's own navigation gets an entry too.
    """
    sites = SiteVersions(change, site)
    title = re.sub(r"&(?=#?\w+;)", "&amp;", one_line(title)).replace("<", "&lt;")  # Themes insert a title as HTML.
    is_needed = _is_listed(sites, sites.before, site, after) and not _is_listed(sites, sites.after, site, file)
    missing: set[str | None] = set()  # These sets have languages, and None for the main navigation.
    settled: set[str | None] = set() if is_needed else {None}
    for nav_file in nav_files(sites):
        edits, roots = list[Edit](), list[ListedItem]()
        for language, root in nav_file.document.navigations:
            paths = NavPaths(sites, nav_file, language)
            found = _first_entry(root, paths, after) if language or is_used(sites, nav_file) else None
            if found and language not in settled and not _first_entry(root, paths, file):
                parent, neighbour = found
                missing.add(language)
                if path := paths.entry_for(file, like=neighbour.target or ""):
                    is_titled = neighbour is root or neighbour.title is not None
                    edits += nav_file.document.insertion(parent, neighbour, title, path)
                    root = root.with_entry(neighbour, ListedItem(title=title if is_titled else None, target=path))
                    missing.remove(language)
                    settled.add(language)
            roots.append(root)
        _apply(change, nav_file, edits, roots, f"adding {file} to")
    if is_needed and not _is_listed(done := SiteVersions(change, site), done.after, done.new_site, file):
        missing.add(None)
    for language in sorted(missing, key=str):
        navigation = f"The navigation for {language}" if language else "The navigation"
        problem = f"{navigation} lists {after}, but this page could not be listed after it. Add an entry for it."
        change.report(sites.path_of(file), None, problem)


def unlist_page(change: PendingChange, site: SiteConfig, file: str) -> None:
    """Remove each entry for the page `file`, which an earlier step has deleted, and each section that this empties."""
    sites = SiteVersions(change, site)
    folders = emptied_folders(sites, file)
    for nav_file in nav_files(sites):
        navigations = nav_file.document.navigations
        tests = [partial(NavPaths(sites, nav_file, language).is_gone, file, folders) for language, _ in navigations]
        roots = [root.without(test) or ListedItem() for (_, root), test in zip(navigations, tests, strict=True)]
        _apply(change, nav_file, nav_file.document.removal(tests), roots, f"removing {file} from")
        is_emptied = any(old.children and not new.children for (_, old), new in zip(navigations, roots, strict=True))
        if is_emptied and nav_file.folder not in folders:
            shows_nothing = nav_file.plugin and nav_file.plugin.navigation_file
            effect = "" if shows_nothing else ", so pages are now listed automatically"
            change.warnings.append(f"The navigation in {nav_file.file.display_path} has no entries left{effect}.")
    done = SiteVersions(change, site)
    if any(NavPaths(done).is_gone(file, (), text) for text in entries_in(done.new_site.nav)):
        config = os.path.join(site.root, site.config_name or "")
        change.report(config, None, f"The navigation entry for {file} could not be removed. Remove it by hand.")


def _is_listed(sites: SiteVersions, source: FileSource, site: SiteConfig, file: str) -> bool:
    """Return whether one version of a site has a page in its main navigation, unless that is MkDocs' default one."""
    if listed := pages_in_navigation(source, site):
        return file in listed.pages
    paths = NavPaths(sites)
    return any(paths.names(text, file) for text in entries_in(site.nav))


def _first_entry(root: ListedItem, paths: NavPaths, file: str) -> tuple[ListedItem, ListedItem] | None:
    """Return the parent of a page's first entry in a navigation, and that entry."""
    pairs = ((root, root), *root.descendants())
    return next(((parent, item) for parent, item in pairs if item.target and paths.names(item.target, file)), None)


def _apply(
    change: PendingChange, nav_file: NavFile, edits: list[Edit], roots: Sequence[ListedItem], action: str
) -> None:
    """Add edits to the change, or raise EDIT_SPILLS unless all they do is make the navigations `roots`."""
    if not edits:
        return
    with suppress(ValueError):
        new = nav_file.document.reread(apply_edits(nav_file.file.text, edits))
        if [root.outline()[2] for _, root in new.navigations] == [root.outline()[2] for root in roots]:
            for start, end, text in edits:
                change.replace(nav_file.file, (start, end), text)
            return
    name = nav_file.file.display_path
    reason = f"{action} the navigation in {name} would change more than that entry"
    raise side_effect(reason, "Write the entry on one line, without a YAML anchor or markup, and try again.", name)
