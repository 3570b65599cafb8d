"""The change that a rename or a move collects, with what its steps need to know about the site."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from mdsel_ext.editing.change import PendingChange, tree_of
from mdsel_ext.editing.inclusions import Inclusions
from mdsel_ext.editing.line_origins import NO_MOVED_LINES, MovedLines, SiteLines
from mdsel_ext.editing.pending_files import Move
from mdsel_ext.editing.verify.included_ids import IncludedIds
from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import enabled
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.text.urls import has_markdown_suffix


class SiteChange(PendingChange):
    """A change to the whole of one site. No replacement in a page adds or removes a line.

    `source` has all the pages of the site. `also_update` has more Markdown files whose links are updated. Those, and
    every other `file`, are given relative to the docs folder. With `shared`, this is the same change as another reading
    sees it. A repository has no `entries`, because only the few files that may refer to the change are read.

    If an earlier step has moved lines, `source` and `entries` show its result, and `lines` says where each line was.
    `resolver` always follows links in the pages as they were before that.
    """

    def __init__(
        self,
        source: FileSource,
        site: SiteConfig,
        project: str,
        move: Move | None = None,
        also_update: Collection[str] = (),
        shared: "SiteChange | None" = None,
        moved_lines: MovedLines = NO_MOVED_LINES,
        before: FileSource | None = None,
    ) -> None:
        super().__init__(source, project, move)
        self.moved_lines: MovedLines = shared.moved_lines if shared else moved_lines
        self.lines = SiteLines(self.moved_lines, site.docs_dir)
        self.before = before or (
            source.with_files(shared.before.disk, self.moved) if shared and self.lines.files else source
        )
        self.project_as_named = project
        if shared:
            self.collect_into(shared)
        self.is_asked_for = shared is None or shared.source.reading.github  # Whether the user chose this reading.
        self.is_beside_site: bool = shared is not None and shared.site.config_name is not None
        self.site: SiteConfig = site
        self.relies_on_all_files = True
        self.resolver = LinkResolver(self.before)
        # The new path of each file and folder that moves, by its old one. The outermost comes first.
        moves = [move] if move else []
        if site.is_repository and self.real_move:  # A link on GitHub does not go through a symlinked docs folder.
            real_root = os.path.realpath(site.root)
            moves.append(Move(*(os.path.join(site.root, os.path.relpath(path, real_root)) for path in self.real_move)))
        self.moves: Mapping[str, str] = {
            self.file_at(path): self.file_at(one.of(path)) for one in dict.fromkeys(moves) for path in tree_of(one.old)
        }
        listed = () if site.is_repository else source.entries().values()
        self.entries = [entry for entry in listed if entry.site.key == site.key]
        self.embedding_pages: list[Page] = []
        self.including_files: set[str] = set()  # The pages that have any snippet or embed.
        self.has_pinned_links = False  # Whether a link to a block has a pin. This is known once links are updated.
        old_entries = () if site.is_repository else self.before.entries().values()
        for page in self.before.stream(entry for entry in old_entries if entry.site.key == site.key):
            self.resolver.origin(page, site)  # A link to the page then need not keep it in memory.
            self.embedding_pages += [page] if page.source.embeds else []
            self.including_files |= {page.file} if page.source.includes else set()
        self.inclusions = Inclusions(site, self.entries, source.disk)
        self.other_files = [] if site.is_repository else self._other_files(also_update)
        self.unwritable_files: list[str] = []  # The files outside the project, whose links are only verified.
        # The text that each entry of a navigation or a redirect is given, by the path of its file and its old text.
        self.new_references: dict[tuple[str, str], str] = {}
        self.included_ids: dict[
            str, IncludedIds
        ] = {}  # For each page with include tags, the ids whose links are only listed.
        # The paths and lines of the links that may break unannounced, because no built page shows them from there.
        self.excused: set[tuple[str, int]] = shared.excused if shared else set()

    @classmethod
    def following(
        cls, first_step: PendingChange, site: SiteConfig, project: str, lines: MovedLines, also_update: Collection[str]
    ) -> "SiteChange":
        """Return the next step of a change that has moved these lines."""
        change = cls(first_step.after(), site, project, None, also_update, None, lines, first_step.source)
        change.collect_into(first_step)
        return change

    def project_of(self, site: SiteConfig) -> str:
        return self.project_as_named

    def path_of(self, file: str) -> str:
        return os.path.normpath(os.path.join(self.site.docs_dir, file))

    def file_at(self, path: str) -> str:
        return relative_path(path, self.site.docs_dir)

    def add_file(self, file: str) -> None:
        """Update the links of one more Markdown file, unless they are updated already."""
        entry = self.source.entry_at(self.path_of(file))
        if file not in self.other_files and not (entry and entry.site.key == self.site.key):
            self.other_files.append(file)

    def pages(self) -> Iterator[Page]:
        """Yield the site's pages, and then the other Markdown files whose links are updated."""
        yield from self.source.stream(self.entries)
        for file in self.other_files:
            with suppress(MdselError):  # The source records the error, and `unmended` reports it.
                if page := self.source.page_at(self.site, file):
                    yield page

    def _other_files(self, also_update: Collection[str]) -> list[str]:
        """Return the Markdown files that are not pages, but whose links matter or must change.

        These are the README, embedded and included files, navigation pages, and excluded pages that move.
        """
        site, pages = self.site, {entry.file for entry in self.entries}
        embedded = (file for page in self.embedding_pages for embed in page.source.embeds for file in embed.files)
        included = {self.file_at(path): use.include for use in self.inclusions.tags for path in use.paths}
        folders = {"/".join(file.split("/")[:depth]) for file in pages for depth in range(file.count("/") + 1)}
        names = [plugin.navigation_page(options) for plugin, options in enabled(site) if plugin.navigation_page]
        navigation = (f"{folder}/{name}".lstrip("/") for name in names for folder in sorted(folders))
        # With the option `github`, the README belongs to the repository's reading.
        readme = [] if self.source.reading.github else [self.file_at(os.path.join(site.root, "README.md"))]
        excluded = (file for file in self.moves if site.excludes(file) and not file.startswith("../"))
        files = dict.fromkeys([*readme, *also_update, *embedded, *included, *navigation, *excluded])
        as_markdown = {
            file for file, include in included.items() if include.rewrites_links and not include.is_exclusion
        }
        return [file for file in files if file not in pages and (has_markdown_suffix(file) or file in as_markdown)]

    def _modified_input(self) -> str | None:
        modified = self.before.modified_file() if self.before is not self.source else None
        return (modified and self.display_path(modified)) or super()._modified_input()

    def unmended(self) -> list[str]:
        unread = (f"{error.message} The links in this file were not updated." for error in self.source.errors)
        return [*super().unmended(), *unread]
