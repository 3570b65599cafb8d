"""Blocks that an extension makes from no Markdown source, such as mkdocstrings' API reference.

Their HTML is converted to Markdown, which then stands in for the directive as a snippet's text would.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from itertools import accumulate, pairwise
from typing import Any
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.blockprocessors import BlockProcessor

from mdsel_ext.assembling.draft import Draft, nest_sections
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.parsing.annotate import ATTRIBUTES
from mdsel_ext.parsing.stash import Stash, placeholder
from mdsel_ext.parsing.visible import TextReader

DIRECTIVE = re.compile(r"(?m)^[ \t]*(?:#{1,6} *)?::: ?(\S+) *$")
_HEADING = re.compile(r"(?s)<(h[1-6])\b[^<>]*>.*?</\1>")


def expand_generated(page: Page, document: Draft, stash: Stash, text: TextReader) -> Page:
    """Replace the lines of each generated draft, give it sections, and move all later positions to match."""
    source, drafts = page.source, document.with_descendants()
    lines: list[str] = []
    origins: list[int] = []
    ends, growth = [], []
    done = 0
    for draft in sorted((draft for draft in drafts if draft.generated), key=lambda draft: draft.first or 0):
        if draft.first is None or draft.last is None or draft.slot is None or draft.first < done:
            draft.content = [text.of_tree(draft.markup, draft.anchors)]
            continue
        lines += source.lines[done : draft.first]
        directive = source.lines[draft.first]
        margin = re.split(r"[^> \t]", directive, maxsplit=1)[0]
        generated = _read(draft, draft.slot, len(lines), stash, text) or [directive[len(margin) :]]
        lines += [(margin + line).rstrip() for line in generated]
        origins += [*source.origins[done : draft.first], *[source.origins[draft.first]] * len(generated)]
        ends.append(draft.last)
        growth.append(len(generated) - (draft.last + 1 - draft.first))
        done = draft.last + 1
    shifts = [0, *accumulate(growth)]

    def moved(first: int, last: int) -> tuple[int, int]:
        return first + shifts[bisect_left(ends, first)], last + shifts[bisect_left(ends, last + 1)]

    for draft in drafts:
        if draft.first is not None and draft.last is not None:
            draft.first, draft.last = moved(draft.first, draft.last)
            draft.margins = [(margin, moved(first, first)[0]) for margin, first in draft.margins]
    definitions = [Definition(kind, label, *moved(first, last)) for kind, label, first, last in page.definitions]
    lines, origins = [*lines, *source.lines[done:]], [*origins, *source.origins[done:]]
    expanded = source._replace(lines=lines, origins=origins, body_stop=source.body_stop + shifts[-1])
    return page._replace(source=expanded, definitions=definitions, before_generation=source)


def _read(draft: Draft, slot: int, first: int, stash: Stash, text: TextReader) -> list[str]:
    from bs4 import BeautifulSoup

    html = stash.html(slot)
    cuts = [0, *(offset for heading in _HEADING.finditer(html) for offset in heading.span()), len(html)]
    lines: list[str] = []
    parts: list[Draft] = []
    for index, (start, end) in enumerate(pairwise(cuts)):
        soup = BeautifulSoup(stash.restore(html[start:end]), "html.parser")
        part = Draft("block:html", [placeholder(stash.add(str(soup)))], from_html=True)
        for unseen in soup.select(".headerlink, .linenos, script, style"):
            unseen.decompose()
        heading = soup.find(re.compile("^h[1-6]$")) if index % 2 else None
        for labels in soup.select(".doc-labels") if heading else ():
            labels.decompose()
        part.content = [text.of_html(str(soup), part.anchors)]
        markdown = _to_markdown(soup)
        if not markdown:
            continue
        if heading:
            part.type, part.title, part.slot, part.offset = f"heading:{heading.name}", str(part.content[0]), slot, start
            part.level = int(heading.name[1])
            part.id = str(heading.get("id") or "") or None
        if lines:
            lines.append("")
        part.first = first + len(lines)
        lines += markdown.split("\n")
        part.last = first + len(lines) - 1
        parts.append(part)
    for section, _ in nest_sections(draft, list(parts)):
        section.last = (section.children() or [section])[-1].last
    holder = Element("div")
    holder.text = "".join(str(part.markup[0]) for part in parts)
    draft.markup = [holder]
    return lines


def _to_markdown(soup: Any) -> str:
    from markdownify import MarkdownConverter

    def language(pre: Any) -> str:
        classes = [name for tag in (pre, pre.code, *pre.parents) if tag for name in tag.get("class") or ()]
        return next((str(name).removeprefix("language-") for name in classes if name.startswith("language-")), "")

    for layout in soup.select("table.highlighttable"):
        layout.replace_with(layout.pre or "")
    converter = MarkdownConverter(heading_style="atx", bullets="-", code_language_callback=language)
    return re.sub(r"\n{3,}", "\n\n", str(converter.convert_soup(soup))).strip()


class BuiltReference(BlockProcessor):
    """Stands in for mkdocstrings outside a build, with the HTML that an earlier build made for each directive."""

    def __init__(self, md: Markdown, built_page: str) -> None:
        from bs4 import BeautifulSoup

        super().__init__(md.parser)
        objects = BeautifulSoup(built_page, "html.parser").select("div.doc-object")
        self._objects = [tag for tag in objects if not tag.find_parent("div", class_="doc-object")]

    def _built(self, block: str) -> Any:
        directive = DIRECTIVE.match(block)
        return next((tag for tag in self._objects if directive and tag.find(id=directive[1])), None)

    def test(self, parent: Element, block: str) -> bool:
        return self._built(block) is not None

    def run(self, parent: Element, blocks: list[str]) -> None:
        built = self._built(blocks[0])
        self._objects.remove(built)
        options, rest = self.detab(blocks.pop(0).partition("\n")[2])
        if not options.strip() and blocks and blocks[0].startswith(("    handler:", "    options:")):
            blocks.pop(0)
        parent.append(Element("div"))
        parent[-1].text = self.parser.md.htmlStash.store(ATTRIBUTES.sub("", str(built)))
        if rest:
            blocks.insert(0, rest)
