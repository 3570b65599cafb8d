"""The limits on a page that this package parses itself. Inside someone else's build they do not apply."""

import os
import re
from xml.etree.ElementTree import Element

from markdown import Markdown

from mdsel_ext import limits, upstream
from mdsel_ext.dependencies import CONTENT, Dependencies
from mdsel_ext.errors import MdselError
from mdsel_ext.files import is_inside, outside_project
from mdsel_ext.model.source import Source

_CONTAINER_OPENING = re.compile(r"(?:[-*+]|\d+\.|!!!|\?\?\?\+?|===) ")
_LINK = re.compile(r"\]\(|\]\[|<(?:https?|ftps?|mailto):|<[^\s<>@]+@|(?<!\])\[([^\[\]]+)\](?![(\[])")


def _is_nesting_level(element: Element) -> bool:
    if element.tag == "div":
        return not (element.get("class") or "").startswith(("tabbed-set", "tabbed-labels", "tabbed-content"))
    return element.tag in ("li", "dd", "blockquote", "details", "figure", "section", "article", "aside")


def too_deep() -> MdselError:
    return MdselError("TOO_DEEP", f"it nests blocks deeper than the limit of {limits.NESTING} levels.")


def check_indentation(md: Markdown, lines: list[str]) -> None:
    """Refuse nesting by indentation at a glance. The parser would go through all the text again at each level."""
    depth = 0
    for line in lines:
        text = line.lstrip(" ")
        level = (len(line) - len(text)) // md.tab_length
        if level <= depth and _CONTAINER_OPENING.match(text):
            depth = level + 1
            if depth > limits.NESTING:
                raise too_deep()
        elif text:
            depth = min(depth, level)


def check_parser_depth(parents: list[Element]) -> None:
    """Stop the block parser on its way down, before it runs out of stack."""
    if len(parents) > limits.NESTING:
        containers = {parent for parent in parents[1:] if parent.tag not in ("ul", "ol")}
        if len(containers) > limits.NESTING:
            raise too_deep()


def check_blocks(md: Markdown, root: Element) -> None:
    """Look over the tree before inline parsing, whose time grows with the square of a paragraph's links."""
    waiting = [(child, 0) for child in root]
    while waiting:
        element, depth = waiting.pop()
        if _is_nesting_level(element):
            depth += 1
        waiting += [(child, depth) for child in element]
        if depth > limits.NESTING:
            raise too_deep()
        for text in (element.text, element.tail):
            if text and len(text) > limits.LINKS_IN_A_PARAGRAPH and type(text) is str:
                labels = _LINK.findall(text)
                links = [label for label in labels if not label or label[0] == "^" or label.lower() in md.references]
                if len(links) > limits.LINKS_IN_A_PARAGRAPH:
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
        self._snippets = upstream.Snippets(md, self._find, self._expand)
        self._folder = folder
        if folder is not None:
            self._snippets.forbid_downloads()

    def start(self, dependencies: Dependencies) -> None:
        self._dependencies = dependencies
        self._warnings: list[str] = []
        self._includes = self._characters = 0

    def finish(self, source: Source) -> Source:
        return source._replace(includes=self._includes).with_warnings(*self._warnings)

    def _find(self, name: str) -> str | None:
        if self._snippets.downloads and name.lower().startswith(("http://", "https://")):
            self._warnings.append(f"the snippet {name} was not downloaded; --trust allows that.")
            return os.devnull
        # Each candidate is noted before it is read. One that appears later would change the page too.
        for base in self._snippets.base_paths:
            path = os.path.join(os.path.dirname(base) if os.path.isfile(base) else base, name)
            if self._dependencies.is_file(path) and self._may_read(path):
                self._dependencies.track(CONTENT, path)
        resolved = self._snippets.find(name)
        if resolved is None:
            self._warnings.append(f"the snippet {name} was not found.")
        elif not self._may_read(resolved):
            self._warnings.append(outside_project(f"the snippet {name}").message)
            return os.devnull
        elif not os.path.isfile(resolved):
            raise MdselError("UNREADABLE", f"its snippet {name} is not a regular file.")
        elif os.path.getsize(resolved) > limits.FILE_BYTES:
            raise too_many_includes()
        self._latest_name = name
        return resolved

    def _may_read(self, path: str) -> bool:
        return self._folder is None or is_inside(path, self._folder)

    def _expand(self, lines: list[str], file_name: str | None = None, **options: bool) -> list[str]:
        if file_name:
            self._includes += 1
            self._characters += sum(map(len, lines)) + len(lines)
            if options.get("is_url"):
                self._dependencies.cacheable = False
            if self._includes > limits.INCLUDES or self._characters > limits.INCLUDED_CHARACTERS:
                raise too_many_includes()
        try:
            return list(self._snippets.expand(lines, file_name, **options))
        except UnicodeDecodeError:
            raise MdselError("NOT_UTF8", f"its snippet {self._latest} is not UTF-8 text. Save it as UTF-8.") from None
