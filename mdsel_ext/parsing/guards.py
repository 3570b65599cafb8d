"""The limits on a page that this package parses itself. Inside someone else's build they do not apply."""

from __future__ import annotations

import os
import re
from typing import Any, NoReturn, cast
from xml.etree.ElementTree import Element

from markdown import Markdown

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.files import Watch, is_inside, outside_project
from mdsel_ext.model.page import Page

_OPENING = re.compile(r"(?:[-*+]|\d+\.|!!!|\?\?\?\+?|===) ")
_LINK = re.compile(r"\]\(|\]\[|<(?:https?|ftps?|mailto):|<[^\s<>@]+@|(?<!\])\[([^\[\]]+)\](?![(\[])")


def _is_level(element: Element) -> bool:
    if element.tag == "div":
        return not (element.get("class") or "").startswith(("tabbed-set", "tabbed-labels", "tabbed-content"))
    return element.tag in ("li", "dd", "blockquote", "details", "figure", "section", "article", "aside")


def _too_deep() -> NoReturn:
    raise MdselError("TOO_DEEP", f"it nests blocks deeper than the limit of {limits.NESTING} levels.")


def check_staircase(md: Markdown, lines: list[str]) -> None:
    """Refuse nesting by indentation at a glance. The parser would go through all the text again at each level."""
    depth = 0
    for line in lines:
        text = line.lstrip(" ")
        level = (len(line) - len(text)) // md.tab_length
        if level <= depth and _OPENING.match(text):
            depth = level + 1
            if depth > limits.NESTING:
                _too_deep()
        elif text:
            depth = min(depth, level)


def check_descent(parents: list[Element]) -> None:
    """Stop the block parser on its way down, before it runs out of stack."""
    if (
        len(parents) > limits.NESTING
        and len({parent for parent in parents[1:] if parent.tag not in ("ul", "ol")}) > limits.NESTING
    ):
        _too_deep()


def check_blocks(md: Markdown, root: Element) -> None:
    """Look over the tree before inline parsing, whose time grows with the square of a paragraph's links."""
    waiting = [(child, 0) for child in root]
    while waiting:
        element, depth = waiting.pop()
        depth += _is_level(element)
        waiting += [(child, depth) for child in element]
        if depth > limits.NESTING:
            _too_deep()
        for text in (element.text, element.tail):
            if text and len(text) > limits.LINKS_IN_A_PARAGRAPH and type(text) is str:
                labels = _LINK.findall(text)
                if (
                    sum(not label or label[0] == "^" or label.lower() in md.references for label in labels)
                    > limits.LINKS_IN_A_PARAGRAPH
                ):
                    limit = f"{limits.LINKS_IN_A_PARAGRAPH:,}"
                    raise MdselError("TOO_MANY_LINKS", f"a paragraph has more than the limit of {limit} links.")


def too_many_includes() -> MdselError:
    return MdselError(
        "TOO_MANY_INCLUDES",
        f"The page's includes and embeds pass the limit of {limits.INCLUDES:,}, "
        f"or of {limits.INCLUDED_CHARACTERS:,} characters in all.",
    )


class SnippetGuard:
    """Notes the files that `pymdownx.snippets` looks for, and holds it to the limits and to `folder`, if given."""

    def __init__(self, md: Markdown, folder: str | None) -> None:
        self._snippets = cast(Any, md.preprocessors["snippet"])
        self._folder = folder
        self._find, self._snippets.get_snippet_path = self._snippets.get_snippet_path, self._find_checked
        self._expand, self._snippets.parse_snippets = self._snippets.parse_snippets, self._expand_counted
        self._downloads = bool(self._snippets.url_download)
        self._snippets.url_download = self._downloads and folder is None
        self.start(Page(""))

    def start(self, page: Page) -> None:
        self._page, self._watch, self._characters = page, Watch(), 0

    def _find_checked(self, name: str) -> str | None:
        page = self._page
        if self._downloads and name.lower().startswith(("http://", "https://")):
            page.warnings.append(f"{page.file}: the snippet {name} was not downloaded; --trust allows that.")
            return os.devnull
        # Each candidate is noted before it is read. One that appears later would change the page too.
        for base in self._snippets.base_path:
            path = os.path.join(os.path.dirname(base) if os.path.isfile(base) else base, name)
            if self._folder is None or is_inside(path, self._folder):
                page.dependencies[path] = self._watch.digest(path)
        found: str | None = self._find(name)
        if found is None:
            page.warnings.append(f"{page.file}: the snippet {name} was not found.")
        elif self._folder is not None and not is_inside(found, self._folder):
            page.warnings.append(f"{page.file}: {outside_project(f'the snippet {name}').message}")
            page.cacheable = False
            return os.devnull
        elif not os.path.isfile(found):
            raise MdselError("UNREADABLE", f"its snippet {name} is not a regular file.")
        elif os.path.getsize(found) > limits.FILE_BYTES:
            raise too_many_includes()
        self._latest = name
        return found

    def _expand_counted(self, lines: list[str], file_name: str | None = None, **options: bool) -> list[str]:
        if file_name:
            self._page.includes += 1
            self._page.cacheable &= not options.get("is_url")
            self._characters += sum(map(len, lines)) + len(lines)
            if self._page.includes > limits.INCLUDES or self._characters > limits.INCLUDED_CHARACTERS:
                raise too_many_includes()
        try:
            return list(self._expand(lines, file_name, **options))
        except UnicodeDecodeError:
            raise MdselError("NOT_UTF8", f"its snippet {self._latest} is not UTF-8 text. Save it as UTF-8.") from None
