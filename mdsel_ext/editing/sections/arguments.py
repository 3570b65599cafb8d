"""Reading the arguments of `mv` where one of them is a selector, and checking that the move makes sense."""

import os
import re
from contextlib import suppress
from typing import Literal, NamedTuple

from mdsel_ext.editing.editable import single_match
from mdsel_ext.editing.refactor.move_paths import base_of, paths_named, read_new_page
from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.files import relative_path
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import page_named
from mdsel_ext.selectors.naming import slug
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.text.urls import has_markdown_suffix

Side = Literal["before", "after"]
_SELECTOR_SYNTAX = re.compile(r"#|::|(?:^|/)(?:heading|block)[:\[]")


class SectionMove(NamedTuple):
    """What is moved, and where to."""

    site: SiteConfig
    source: Page
    section: Block  # This is the document if the whole page is merged into the destination.
    destination_file: str
    destination: Page | None  # This is None if the page is to be created.
    target: Block | None  # The section in the destination that the text goes into, or beside.
    side: Side | None

    @property
    def source_path(self) -> str:
        return os.path.normpath(os.path.join(self.site.docs_dir, self.source.file))

    @property
    def destination_path(self) -> str:
        return os.path.normpath(os.path.join(self.site.docs_dir, self.destination_file))

    @property
    def is_merge(self) -> bool:
        return not self.section.is_section

    @property
    def stays_in_page(self) -> bool:
        return self.destination_file == self.source.file

    def read_from(self, pages: FileSource) -> "SectionMove":
        """Return the same move with other copies of its two pages, which have the same blocks."""
        source = pages.page_at(self.site, self.source.file) or self.source
        destination = self.destination and (pages.page_at(self.site, self.destination_file) or self.destination)
        target = destination.blocks[self.target.number] if destination and self.target else None
        section = source.blocks[self.section.number]
        return self._replace(source=source, section=section, destination=destination, target=target)


def names_a_section(source: FileSource, old: str, new: str) -> bool:
    """Return whether `mv` moves text, and not a file. A path that exists is never taken for a selector."""
    paths = paths_named(source.roots[0], old)
    if not paths:
        return bool(_SELECTOR_SYNTAX.search(old) or (_is_selector(new) and _page_called(source, old)))
    return has_markdown_suffix(old) and _is_selector(new) and not paths_named(source.roots[0], new)


def _is_selector(new: str) -> bool:
    """Return whether NEW is a selector. A page's new name may have a `#` in it, as `c#.md` does."""
    is_a_path = new.endswith("/") or (has_markdown_suffix(new) and not re.search(r"::|\.md#", new))
    return bool(_SELECTOR_SYNTAX.search(new)) and not is_a_path


def read_section_move(source: FileSource, old: str, new: str, side: Side | None) -> tuple[FileSource, SectionMove]:
    """Return all the pages of the site in which a move is made, and the move. Raise an error if it makes no sense."""
    page, section = _node(source, old)
    site = source.entry_of(page).site
    _require_in_docs(page)
    # `source` may cover only some pages. The move needs the whole site, and its copies of the two pages.
    whole_site = source.whole_site(site)
    destination, target = _node(whole_site, new) if _is_selector(new) else (_page_called(whole_site, new), None)
    target = target if target and target.is_section else None
    file = destination.file if destination else _new_file(source, site, old, new, section)
    if destination:
        _require_in_docs(destination)
        _require_one_site(page, site, destination, whole_site.entry_of(destination).site)
    if side and not target:
        raise needs_section(side, new)
    if not section.is_section and not destination:
        raise bad_argument(f"{old} is a whole page. To move it, pass its path. To merge it, pass a section as NEW.")
    if page.file == file and (not section.is_section or (target and section.number <= target.number < section.stop)):
        message = f"{old} cannot be moved into or beside itself. Choose a section outside it."
        raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=section.lines[0])
    move = SectionMove(site, page, section, file, destination, target, side).read_from(whole_site)
    _require_no_symlinks(whole_site, move)
    return whole_site, move


def needs_section(side: Side, new: str) -> MdselError:
    return bad_argument(f"--{side} needs a section as NEW, such as guide.md#usage, but {new} is not one.")


def _node(source: FileSource, argument: str) -> tuple[Page, Block]:
    """Return the section or the document that an argument names."""
    if paths_named(source.roots[0], argument) and (page := _page_called(source, argument)):
        return page, page.blocks[0]
    page, block, _ = single_match(source, argument)
    if not block.is_section and block.parent:
        sections = [page.selector_of(node) for node in block.self_and_ancestors() if node.is_section]
        message = f"{page.selector_of(block)} is not a section. mv moves a heading with everything below it."
        raise MdselError("NOT_EDITABLE", message, suggestions=sections[:1])
    if container := next((node for node in block.self_and_ancestors() if node.type.startswith("block:")), None):
        message = f"{page.selector_of(block)} is inside a {container.type}, which a section cannot leave or enter. "
        message += "Select a section around it, or move the text with `mdsel edit`."
        raise MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=block.lines[0])
    return page, block


def _page_called(source: FileSource, argument: str) -> Page | None:
    """Return the page that has this path or exactly this name, or None. A folder's name means no page."""
    root = source.roots[0]
    if paths_named(root, argument):
        path = os.path.normpath(os.path.join(base_of(root, argument)[1], argument))
        if not (has_markdown_suffix(path) and os.path.isfile(path)):
            return None
        site = entry.site if (entry := source.entry_at(path)) else root.site
        return source.page_at(site, relative_path(path, site.docs_dir))
    with suppress(MdselError):
        page = None if has_markdown_suffix(argument) else page_named(source, read_selector(source, argument))
        return page if page and page.namespace == argument else None
    return None


def _new_file(source: FileSource, site: SiteConfig, old: str, new: str, section: Block) -> str:
    """Return the path of the page to create. In a folder, it is named after the section."""
    if new.endswith(("/", os.sep)) or any(map(os.path.isdir, paths_named(source.roots[0], new).values())):
        new = os.path.join(new, f"{slug(section.title or '') or 'untitled'}.md")
    if not has_markdown_suffix(new):
        raise bad_argument(f"No page is named {new}. To create one, end its path with .md.")
    return relative_path(read_new_page(source, site, re.split("#|::", old)[0], new), site.docs_dir)


def _require_in_docs(page: Page) -> None:
    if page.file.startswith("../"):
        problem = f"{page.provenance.file_path} is outside the docs folder."
        raise MdselError("OUTSIDE_PROJECT", f"{problem} To move text between a project's other files, pass --github.")


def _require_one_site(page: Page, site: SiteConfig, other: Page, other_site: SiteConfig) -> None:
    if site.key != other_site.key:
        problem = f"{page.provenance.file_path} and {other.provenance.file_path} are not pages of the same site, "
        problem += "so their Markdown and links follow different rules."
        raise MdselError("OUTSIDE_PROJECT", f"{problem} Move the text yourself, then run `mdsel check --links`.")


def _require_no_symlinks(pages: FileSource, move: SectionMove) -> None:
    """Refuse a move if its source or its destination is also another page, whose links would need other changes."""
    files = {os.path.realpath(move.source_path): move.source.file}
    files.setdefault(os.path.realpath(move.destination_path), move.destination_file)
    for entry in (entry for entry in pages.entries().values() if entry.site.key == move.site.key):
        if (file := files.get(os.path.realpath(entry.path), entry.file)) != entry.file:
            message = f"{file} and {entry.file} are one file, because of a symlink. Remove the symlink first."
            raise MdselError("NOT_EDITABLE", message, file=entry.display_path)
