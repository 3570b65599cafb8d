"""Enforce the limits on pages that mdsel parses itself. A conversion that it only watches, as in a build, has none."""

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

from markdown import Markdown

from mdsel_ext import limits, upstream
from mdsel_ext.dependencies import CONTENT, PATH_TYPE, Dependencies
from mdsel_ext.errors import MdselError
from mdsel_ext.files import TRUST_ADVICE, outside_project
from mdsel_ext.model.source import Source
from mdsel_ext.site.snippets import SnippetSearch
from mdsel_ext.text.hashing import digest

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

# The start of a list item, an admonition or a tab.
_CONTAINER_OPENING = re.compile(r"(?:[-*+]|\d+\.|!!!|\?\?\?\+?|===) ")
# An inline link, a reference link, an autolink, or a bare `[label]`. Only the last has a group, for its label.
_LINK = re.compile(r"\]\(|\]\[|<(?:https?|ftps?|mailto):|<[^\s<>@]+@|(?<!\])\[([^\[\]]+)\](?![(\[])")


def _is_nesting_level(element: Element) -> bool:
    """Return whether the element counts towards the nesting limit. The wrappers around tabs do not."""
    if element.tag == "div":
        return not (element.get("class") or "").startswith(("tabbed-set", "tabbed-labels", "tabbed-content"))
    return element.tag in ("li", "dd", "blockquote", "details", "figure", "section", "article", "aside")


def check_indentation(md: Markdown, lines: list[str]) -> None:
    """Raise TOO_DEEP if the indentation alone shows that containers are nested too deeply.

    This quick check runs before the parser, which would go through all the text again at each level.
    """
    depth = 0  # how many containers are open
    for line in lines:
        text = line.lstrip(" ")
        level = (len(line) - len(text)) // md.tab_length
        if level <= depth and _CONTAINER_OPENING.match(text):
            depth = level + 1
            if depth > limits.NESTING:
                raise limits.too_deep()
        elif text:
            depth = min(depth, level)


def check_parser_depth(parents: list[Element]) -> None:
    """Raise TOO_DEEP before the block parser runs out of stack.

    `parents` has the element that each running call of `parseBlocks` is filling, starting with the page's root.
    """
    if len(parents) > limits.NESTING:
        # Several calls can fill one element, and a list and its item count as one level.
        containers = {parent for parent in parents[1:] if parent.tag not in ("ul", "ol")}
        if len(containers) > limits.NESTING:
            raise limits.too_deep()


def check_blocks(md: Markdown, root: Element) -> None:
    """Raise an error if the tree is nested too deeply, or a paragraph has too many links.

    This runs before inline parsing, whose time grows with the square of the number of links in a paragraph.
    """
    waiting = [(child, 0) for child in root]
    while waiting:
        element, depth = waiting.pop()
        if _is_nesting_level(element):
            depth += 1
        waiting += [(child, depth) for child in element]
        if depth > limits.NESTING:
            raise limits.too_deep()
        for text in (element.text, element.tail):
            # Code is an AtomicString, a subclass of str in which the parser looks for no links.
            if text and len(text) > limits.LINKS_IN_A_PARAGRAPH and type(text) is str:
                labels = _LINK.findall(text)
                # A bare `[label]` counts only if it is a footnote or has a definition. Other links have no label here.
                links = [label for label in labels if not label or label[0] == "^" or label.lower() in md.references]
                if len(links) > limits.LINKS_IN_A_PARAGRAPH:
                    raise limits.too_many_links()


class IncludeCounter:
    """The running totals of one page's snippets and embeds, and of the characters that they include."""

    def __init__(self, includes: int = 0) -> None:
        self.includes = includes
        self._characters = 0

    def add(self, includes: int = 0, lines: Sequence[str] = ()) -> None:
        """Count more includes, or more included lines. Raise TOO_MANY_INCLUDES if a total exceeds its limit."""
        self.includes += includes
        self._characters += sum(map(len, lines)) + len(lines)  # Each line has a line break.
        if self.includes > limits.INCLUDES:
            excess = f"{limits.INCLUDES:,} snippets and embeds, counting nested ones"
        elif self._characters > limits.INCLUDED_CHARACTERS:
            excess = f"{limits.INCLUDED_CHARACTERS:,} characters from snippets and embeds"
        else:
            return
        message = f"the page exceeds the limit of {excess}. Include less, or split the page."
        raise MdselError("TOO_MANY_INCLUDES", message)


class SnippetGuard:
    """A wrapper around `pymdownx.snippets` that enforces the limits and records the files that it looks for.

    If `folder` is given, snippets must be inside it, and none are downloaded.
    """

    def __init__(self, md: Markdown, folder: str | None) -> None:
        self._snippets = upstream.Snippets(md, self._find, self._expand)
        self._folder = folder
        self._copies: TemporaryDirectory[str] | None = None
        if folder is not None:
            self._snippets.forbid_downloads()

    def start(self, dependencies: Dependencies) -> None:
        """Reset the counts for a new page, whose snippet files will be recorded in `dependencies`."""
        self._dependencies = dependencies
        self._warnings: list[str] = []
        self._counter = IncludeCounter()

    def finish(self, source: Source) -> Source:
        """Return `source` with the page's snippet count and warnings."""
        if self._copies:
            self._copies.cleanup()
            self._copies = None
        return source._replace(includes=self._counter.includes).with_warnings(*self._warnings)

    def _find(self, name: str) -> str | None:
        """Return a snippet's path, None if it is missing, or the null device if it may not be read.

        The last two add a warning. Raise an error if the snippet is too large or is not a regular file.
        """
        if self._snippets.downloads and name.lower().startswith(("http://", "https://")):
            self._warnings.append(f"the snippet {name} was not downloaded. {TRUST_ADVICE}")
            return os.devnull
        self._track_candidates(name)
        disk = self._dependencies.disk
        resolved = self._find_pending(name) if disk.is_pending else self._snippets.find(name)
        if resolved is None:
            self._warnings.append(f"the snippet {name} was not found. Check its path and the snippets' base_path.")
        elif not self._may_read(resolved):
            self._warnings.append(outside_project(f"the snippet {name}").message)
            return os.devnull
        elif not disk.is_file(resolved):
            raise MdselError("UNREADABLE", f"the snippet {name} is not a regular file. Check its path.")
        elif os.path.getsize(resolved := self._readable_copy(resolved, name)) > limits.FILE_BYTES:
            problem = f"the snippet {name} is larger than the limit of {limits.FILE_BYTES // 2**20} MB."
            raise MdselError("TOO_MANY_INCLUDES", f"{problem} Move the lines that you need into a smaller file.")
        self._latest_name = name  # `_expand` names the snippet if it cannot be decoded.
        return resolved

    def _track_candidates(self, name: str) -> None:
        """Record every path that decides which file a snippet's name refers to, before any of them is read.

        A missing path is recorded too, because creating it later could change the page.
        """
        dependencies, disk = self._dependencies, self._dependencies.disk
        for base in self._snippets.base_paths:
            # The extension skips a missing base, looks inside a folder, and looks beside a file.
            if dependencies.track(PATH_TYPE, base) is None:
                continue
            if not disk.is_folder(base):
                path = os.path.join(os.path.dirname(base), name)
            elif self._snippets.is_restricted:  # Only in this case does the extension resolve `..` itself.
                path = os.path.normpath(os.path.join(base, name))
            else:
                path = os.path.join(base, name)
            if dependencies.track(PATH_TYPE, path) and disk.is_file(path) and self._may_read(path):
                dependencies.track(CONTENT, path)

    def _may_read(self, path: str) -> bool:
        return self._folder is None or self._dependencies.disk.is_inside(path, self._folder)

    def _find_pending(self, name: str) -> str | None:
        """Return the path that a snippet will have after a pending change. The extension can only search the disk."""
        search = SnippetSearch(self._snippets.base_paths, self._snippets.is_restricted)
        found = search.find(name, self._dependencies.disk)
        return found[1] if found else None

    def _readable_copy(self, path: str, name: str) -> str:
        """Return a path on disk that has the content which a snippet will have. The extension opens files itself."""
        disk = self._dependencies.disk
        if not disk.is_pending:
            return path
        from tempfile import TemporaryDirectory

        self._copies = self._copies or TemporaryDirectory()
        copy = os.path.join(self._copies.name, digest(path))  # The extension detects a cycle by the repeated path.
        with open(copy, "wb") as file:
            file.write(disk.read(path, name))
        return copy

    def _expand(self, lines: list[str], file_name: str | None = None, **options: bool) -> list[str]:
        """Expand the snippets in `lines`. With a `file_name`, the lines are a snippet and count towards the limits."""
        if file_name:
            if options.get("is_url"):
                self._dependencies.cacheable = False
            self._counter.add(1, lines)
        try:
            return list(self._snippets.expand(lines, file_name, **options))
        except UnicodeDecodeError:
            message = f"the snippet {self._latest_name} is not UTF-8 text. Save it as UTF-8."
            raise MdselError("NOT_UTF8", message) from None
