"""Carrying a rename or a move through every reading of a project: that of its site, and that of its repository."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from mdsel_ext.disk import is_below
from mdsel_ext.editing.project_files import project_files
from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.link_needs import LinkNeeds
from mdsel_ext.editing.refactor.links import LinkUpdater
from mdsel_ext.editing.refactor.moved_urls import moved_urls
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.refactor.references import new_anchors, update_links, update_other_references
from mdsel_ext.editing.refactor.symlinks import update_symlinks
from mdsel_ext.editing.refactor.verification import SiteVerifier
from mdsel_ext.editing.related import Reading, referring_files, related_readings
from mdsel_ext.editing.urls.keeping import record_urls
from mdsel_ext.errors import MdselError
from mdsel_ext.notices.pages import GITHUB_ADVICE
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.redirects import MovedUrl
from mdsel_ext.sources.protocol import Entry


def names_in_links_to(site: SiteConfig, path: str) -> list[str]:
    """Return some names, one of which is in every link to a file or a folder."""
    folder, name = os.path.split(path)
    stem = os.path.splitext(name)[0]
    # A link to an index page may name only its folder, or only the site.
    is_index = stem.lower() in ("index", "readme")
    return [stem, *([os.path.basename(folder), site.site_url or stem] if is_index else ())]


class ProjectChange:
    """A change to the file or folder at `path`, which `own` has begun in the reading that the path belongs to.

    Call `update`, `verify` and `record_urls`, in that order.
    """

    def __init__(self, own: SiteChange, path: str) -> None:
        self._own, self._path, self._project_paths = own, path, project_files(own.site)
        related = related_readings(own.source, own.site, path) if self._may_concern_github() else []
        others = (SiteChange(source, site, own.project_as_named, own.move, shared=own) for source, site in related)
        # Each reading's view of the change, with the anchors that change in it.
        self._anchors: dict[SiteChange, Mapping[str, NewAnchors]] = {view: {} for view in (own, *others)}

    def _may_concern_github(self) -> bool:
        """Return False for a page in a plain folder whose syntax shows that the folder is not meant for GitHub."""
        own = self._own
        if own.site.config_name or own.source.reading.github or own.move:
            return True
        page = own.before.page_at(own.site, own.file_at(self._path))
        return page is not None and page.differs_on_github is not None

    def update(self) -> None:
        """Add the update of every reference to the change."""
        own = self._own
        for view in () if own.move else self._anchors:
            self._anchors[view] = self._new_anchors(view)
        for view in self._anchors:
            if view.site.is_repository:
                self._add_referring_files(view)
        update_symlinks(own, self._project_paths)
        needs, updaters = LinkNeeds(own), dict[object, LinkUpdater]()
        for view, anchors in self._anchors.items():
            updaters[view.site.key] = LinkUpdater(view, anchors, needs, updaters)
        page_paths = [update_links(view, anchors, updaters[view.site.key]) for view, anchors in self._anchors.items()]
        needs.replace_all()
        for view, paths in zip(self._anchors, page_paths, strict=True):
            self._update_other_references(view, paths)

    def _update_other_references(self, view: SiteChange, page_paths: list[str]) -> None:
        update_other_references(view, self._anchors[view], page_paths)

    def _new_anchors(self, view: SiteChange) -> dict[str, NewAnchors]:
        """Return the anchors that a rename changes in one reading. GitHub shows a symlink's target at its own path."""
        own_root, real_root, real_path = view.site.root, os.path.realpath(view.site.root), os.path.realpath(self._path)
        paths = [self._path]
        if view.site.is_repository and is_below(real_path, real_root):
            paths.append(own_root + real_path[len(real_root) :])
        anchors: dict[str, NewAnchors] = {}
        for path in dict.fromkeys(paths):
            with self._explained(view):
                page = view.source.page_at(view.site, view.file_at(path))
                anchors |= new_anchors(view, page) if page else {}
        return anchors

    def _old_names(self) -> Iterable[str]:
        """Return some names, one of which is in every link that needs an update."""
        if self._own.move:
            return names_in_links_to(self._own.site, self._own.move.old)
        return [id for anchors in self._anchors.values() for page in anchors.values() for id in page.lost]

    def _add_referring_files(self, repository: SiteChange) -> None:
        """Give the repository's view the files that may need an update. Without `github`, the site reads them too."""
        own, reading = self._own, Reading(repository.source, repository.site)
        moved = [own.move.old] if own.move else own.moved_lines.paths
        known = {*repository.other_files, *repository.unwritable_files}
        for file in (file for file in referring_files(reading, self._old_names(), moved) if file not in known):
            path = repository.path_of(file)
            if not is_below(path, own.project_as_named):
                repository.unwritable_files.append(file)
            elif own.source.reading.github:
                repository.other_files.append(file)
            elif self._may_be_for_github(path):
                repository.other_files.append(file)
                own.add_file(own.file_at(path))

    def _may_be_for_github(self, path: str) -> bool:
        """Return whether a file outside any docs folder lacks the syntax that only Python-Markdown has."""
        own, (folder, name) = self._own, os.path.split(path)
        with suppress(MdselError):
            if is_below(path, own.site.root):
                page = own.source.page_at(own.site, own.file_at(path))
            else:
                page = own.source.read_page(
                    Entry(name, path, own.display_path(path), name, SiteConfig.of_folder(folder))
                )
            return page is not None and page.differs_on_github is not None
        return False

    def verify(self, advice: str, titles: Sequence[str] = ()) -> None:
        """Raise EDIT_SPILLS if the change would do damage in any reading, and report what it leaves to the user."""
        # The change's own view comes last, because it lists the mentions on the lines that no other has reported.
        for view, anchors in reversed(self._anchors.items()):
            with self._explained(view):
                self._verifier(view, advice, titles).run(anchors, self._project_paths if view is self._own else ())
            if view is not self._own and view.site.is_repository:
                self._report_unreadable(view)

    def _verifier(self, view: SiteChange, advice: str, titles: Iterable[str]) -> SiteVerifier:
        return SiteVerifier(view, advice, titles)

    def record_urls(self, keep: bool) -> None:
        """List the URLs that the verified change loses in the readings that the user chose, or keep them."""
        own = self._own
        # An anchor is in every reading, so another one must not keep an id that the change's own gives to a heading.
        taken = {(own.path_of(file), id) for file, page in self._anchors[own].items() for id in page.ids.values()}
        for view in self._anchors:
            if view.is_asked_for:
                moved = self._moved_urls(view)
                free = (url for url in moved if view is own or (view.path_of(url.old.file), url.old.id) not in taken)
                record_urls(view, view.site, list(free), keep)

    def _moved_urls(self, view: SiteChange) -> list[MovedUrl]:
        return list(moved_urls(view, self._anchors[view]))

    def _report_unreadable(self, repository: SiteChange) -> None:
        """Report the files that may need an update and could not be read, unless the change's own view does."""
        known = {error.file for error in self._own.source.errors}
        for error in (error for error in repository.source.errors if error.file not in known):
            path = os.path.abspath(error.file or "")
            if repository.file_at(path) in repository.other_files:
                repository.report(path, None, f"The links in this file were not updated: {error.message}")

    @contextmanager
    def _explained(self, view: SiteChange) -> Iterator[None]:
        """Say in an error that it is about GitHub's reading, if the user did not ask for that."""
        try:
            yield
        except MdselError as error:
            if view.site.is_repository and not self._own.source.reading.github:
                error.message += f" This is about the file as GitHub shows it. {GITHUB_ADVICE}"
            raise
