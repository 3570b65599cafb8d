"""Read a conversion's finished tree into drafts.

`recognisers.py` decides the type of an ordinary element. This module handles the rest: code, stashed HTML, footnotes,
and elements that treeprocessors added.
"""

import copy
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.util import HTML_PLACEHOLDER_RE

from mdsel_ext import upstream
from mdsel_ext.assembling.draft import Draft
from mdsel_ext.parsing.align import Alignment
from mdsel_ext.parsing.recognisers import Read, classes_of, recognise
from mdsel_ext.parsing.stash import Stash, placeholder
from mdsel_ext.parsing.trace import Trace
from mdsel_ext.parsing.visible import TextReader, pieces_of
from mdsel_ext.text.html import HEADING_TAGS, without_invisible

InlineRun = list[Element | str]
SplitParagraphs = dict[Element, list[Draft]]  # the drafts that each split `<p>` became

# Raw HTML that is exactly one `<pre><code>` block. The group is the attributes of `<code>`.
_RAW_CODE = re.compile(r"(?is)<pre\b[^<>]*>\s*<code\b([^<>]*)>(?:(?!</pre>).)*</pre>\s*")


class Structure:
    """The drafts of one conversion: `document` and `footnotes`. The constructor reads the whole tree.

    It implements `recognisers.TreeReader`, which documents `draft`, `content` and `block`.
    """

    def __init__(
        self, md: Markdown, root: Element, stash: Stash, alignment: Alignment, trace: Trace, with_ids: set[Element]
    ) -> None:
        self.text = TextReader(stash, upstream.permalink_class(md))
        self.footnotes: list[Draft] = []
        self.split_paragraphs: SplitParagraphs = {}
        self._md = md
        self._stash = stash
        self._alignment = alignment
        self._trace = trace
        self._with_ids = with_ids
        self._added: dict[Element, Draft] = {}  # the first draft of each element that a treeprocessor added
        self._unread: list[tuple[Read, Draft, Element]] = []  # a work list, which avoids recursion

        self.document = Draft("document", stops=trace.stops.get(root, []))
        self.document.content = self.content(root, self.document)
        while self._unread:
            read, draft, element = self._unread.pop()
            read(self, draft, element)

    def draft(self, type: str, element: Element) -> Draft:
        trace = self._trace
        draft = Draft(type, [element], [], element, trace.starts.get(element), trace.ends.get(element))
        draft.stops = trace.stops.get(element, ())
        if element_id := element.get("id"):
            draft.id, draft.id_is_given = self.text.of_attribute(element_id), element in self._with_ids
        if inside := self._alignment.inputs.get(element):
            draft.from_html = True
            draft.inner_last = next((span[1] for span in reversed(inside.spans) if span), None)
            if len(element) and element in self._alignment.verbatim:
                draft.inner_last = None if (element[-1].tail or "").strip() else trace.ends.get(element[-1])
        return draft

    def content(self, element: Element, draft: Draft, title: Element | None = None) -> list[str | Draft]:
        content: list[str | Draft] = []
        if not len(element) and upstream.STASH_OPENING not in (element.text or ""):
            text = self.text.inside(element, draft.anchors)
            return [text] if text else []
        for part in self._parts(element, title):
            if isinstance(part, Draft):
                content.append(part)
            elif isinstance(part, Element):
                content += self.block(part)
            elif text := self.text.of_tree(part, draft.anchors):
                content.append(text)
        return content

    def block(self, element: Element) -> list[Draft]:
        has_placeholders = upstream.STASH_OPENING in (element.text or "") or (
            element.tag == "p" and any(upstream.STASH_OPENING in (child.tail or "") for child in element)
        )
        is_traced = element in self._trace.starts
        if has_placeholders or element.tag == "pre" or not is_traced or element in self._alignment.verbatim:
            return self._unusual_block(element)
        return [self._recognised(element)]

    def _recognised(self, element: Element) -> Draft:
        """Return a draft of the element's recognised type, and queue its content to be read."""
        recogniser = recognise(element)
        draft = self.draft(recogniser.type, element)
        self._unread.append((recogniser.read, draft, element))
        return draft

    def _unusual_block(self, element: Element) -> list[Draft]:
        """Return the drafts for a `<pre>`, an element with placeholders, verbatim HTML, or an untraced element."""
        trace = self._trace
        if element in trace.empty_code:
            return []
        stashed = None if len(element) else HTML_PLACEHOLDER_RE.fullmatch(element.text or "")
        slot = int(stashed[1]) if stashed else None
        if element in trace.indented_code or (element.tag == "pre" and element.find("code") is not None):
            return [self._code_element(element, slot)]
        if slot is not None and (slot in trace.generated or (element.tag == "p" and self._is_block(slot, alone=True))):
            return [self._stashed_block(slot, element)]
        if element.tag == "p" and (pieces := self._split_paragraph(element)):
            return pieces
        if element not in trace.starts:
            if "footnote" in classes_of(element):
                self._read_footnotes(element)
                return []
            if not any(inner in trace.starts for inner in element.iter()):
                return self._added_block(element)
        if element in self._alignment.verbatim and not self._has_inner_blocks(element):
            draft = self.draft("block:html", element)
            draft.content = [self.text.of_tree([element], draft.anchors)]
            return [draft]
        draft = self._recognised(element)
        opening = HTML_PLACEHOLDER_RE.match(element.text or "") if element.tag == "p" else None
        if opening and self._stash.is_block(self._stash.html(int(opening[1]))):
            draft.type = "block:html"  # The parser treats indented raw HTML as a paragraph of inline tags.
        return [draft]

    def _parts(self, element: Element, title: Element | None = None) -> Iterator[InlineRun | Element | Draft]:
        """Yield the element's content as runs of inline content, block elements, and drafts of stashed blocks."""
        run: InlineRun = []
        for piece in pieces_of(element):
            if isinstance(piece, Element):
                if piece is title:
                    yield [piece]
                elif self._stash.is_block_tag(piece.tag) or piece in self._trace.stops:
                    yield from (run, piece) if run else (piece,)
                    run = []
                else:
                    run.append(piece)
            elif piece and (run or not piece.isspace()):
                done = 0
                for match in HTML_PLACEHOLDER_RE.finditer(piece):
                    if self._is_block(int(match[1])):
                        yield [*run, piece[done : match.start()]]
                        yield self._stashed_block(int(match[1]))
                        run, done = [], match.end()
                run.append(piece[done:])
        if run:
            yield run

    def _is_block(self, slot: int, alone: bool = False) -> bool:
        """Return whether a stash slot is a block. `alone` says that its placeholder fills a whole paragraph."""
        if slot in self._alignment.fences or slot in self._trace.generated:
            return True
        return (alone or slot in self._alignment.raw_html) and self._stash.is_block(self._stash.html(slot))

    def _has_inner_blocks(self, element: Element) -> bool:
        """Return whether verbatim HTML contains a fence or a heading, which are blocks of their own."""
        slots = HTML_PLACEHOLDER_RE.findall("".join(element.itertext()))
        has_fence = any(int(slot) in self._alignment.fences for slot in slots)
        return has_fence or any(inner.tag in HEADING_TAGS for inner in element.iter())

    def _stashed_block(self, slot: int, wrapper: Element | None = None) -> Draft:
        """Return the draft for a stashed block. `wrapper` is the element that contains only its placeholder, if any."""
        alignment, html = self._alignment, self._stash.html(slot)
        draft = Draft("block:html", [placeholder(slot)], slot=slot, from_html=True)
        if wrapper is not None:
            draft.first, draft.last = self._trace.starts.get(wrapper), self._trace.ends.get(wrapper)
            if wrapper.tag == "p" and (wrapper.attrib or not self._stash.is_block(html)):
                draft.element, draft.slot, draft.markup, draft.id = wrapper, None, [wrapper], wrapper.get("id")
        elif span := alignment.fences.get(slot) or alignment.raw_html.get(slot):
            draft.first, draft.last = span

        if slot in self._trace.generated:
            draft.first, draft.generated = self._trace.generated[slot], True
        elif slot in alignment.fences:
            draft.type, draft.fenced, draft.from_html = "block:code", True, False
        elif code := _RAW_CODE.fullmatch(html):
            draft.type, draft.lang = "block:code", _language(code[1])
        else:
            self._read_raw_html(draft, without_invisible(html))
        return draft

    def _read_raw_html(self, draft: Draft, html: str) -> None:
        """Fill in a draft from raw HTML: its text, the fences inside it, and the id of its first tag."""
        done = 0
        for match in HTML_PLACEHOLDER_RE.finditer(html):
            if int(match[1]) in self._alignment.fences:
                draft.content.append(self.text.of_html(html[done : match.start()], draft.anchors))
                draft.content.append(self._stashed_block(int(match[1])))
                done = match.end()
        draft.content.append(self.text.of_html(html[done:], draft.anchors))
        if draft.anchors and not draft.id:
            outermost: list[str] = []
            self.text.of_html(html[: html.find(">") + 1], outermost)
            draft.id = next(iter(outermost), None)

    def _code_element(self, element: Element, slot: int | None) -> Draft:
        """Return the draft for indented code, or for a `<pre><code>` that was written as HTML."""
        draft = self.draft("block:code", element)
        if slot is not None:  # A highlighter has replaced the code with a placeholder.
            draft.element, draft.slot, draft.markup = None, slot, [placeholder(slot)]
        elif element not in self._trace.indented_code:
            draft.from_html = True
            draft.lang = _language(" ".join(name for inner in element.iter() for name in classes_of(inner)))
        return draft

    def _split_paragraph(self, paragraph: Element) -> list[Draft]:
        """Split a paragraph around the stashed blocks in it. Return an empty list if it has none.

        A fence with no blank line beside it shares a `<p>` with the neighbouring text, but is a block of its own.
        """
        parts = list(self._parts(paragraph))
        if not any(isinstance(part, Draft) for part in parts):
            return []
        pieces: list[Draft] = []
        whole = self.draft("block:paragraph", paragraph)
        for part in parts:
            if isinstance(part, Draft):
                pieces.append(part)
                continue
            element = _paragraph_of([part] if isinstance(part, Element) else part)
            piece = Draft("block:paragraph", [element], first=whole.first)
            piece.content = [self.text.inside(element, piece.anchors)]
            if piece.content[0] or piece.anchors or element.find(".//img") is not None:
                if pieces:
                    piece.first = None if pieces[-1].last is None else pieces[-1].last + 1
                piece.element, whole.element = whole.element, None
                pieces.append(piece)
        if pieces[-1].last is None:
            pieces[-1].last = whole.last
        self.split_paragraphs[paragraph] = pieces
        return pieces

    def _added_block(self, element: Element) -> list[Draft]:
        """Return the draft for an element that a treeprocessor added, such as a table of contents.

        A paragraph without visible text, such as a footnote's back link, gets no draft.
        """
        recogniser = recognise(element)
        draft = self.draft("block:other", element)
        draft.is_added = True
        # Every `[TOC]` marker is replaced by the same element, which cannot carry several selectors.
        if (earlier := self._added.setdefault(element, draft)) is not draft:
            earlier.element = draft.element = None
        if recogniser.type == "heading":
            recogniser.read(self, draft, element)
        else:
            draft.content = [self.text.inside(element, [])]
        return [draft] if draft.content[0] or element.tag != "p" else []

    def _read_footnotes(self, footnote_div: Element) -> None:
        """Add a draft to `footnotes` for each listed footnote that this page defines."""
        footnotes = (entry for entry in self._trace.definitions if entry.kind == "footnote")
        written = {upstream.footnote_id(self._md, entry.label): entry for entry in footnotes}
        for item in footnote_div.findall("ol/li"):
            # An instance that was not reset still renders the footnotes of earlier pages.
            if definition := written.get(item.get("id", "")):
                draft = self.draft("block:footnote", item)
                draft.first, draft.last, draft.id_is_given = definition.first, definition.last, False
                self._unread.append((recognise(item).read, draft, item))
                self.footnotes.append(draft)


def _language(classes: str) -> str | None:
    """Return the name in the first `language-` class, or None."""
    match = re.search(r"\blanguage-([\w#.+-]+)", classes)
    return match[1] if match else None


def _paragraph_of(run: InlineRun) -> Element:
    """Return a new `<p>` that contains a copy of the run."""
    paragraph = Element("p")
    for piece in run:
        if isinstance(piece, Element):
            paragraph.append(copy.copy(piece))
            paragraph[-1].tail = None
        elif len(paragraph):
            paragraph[-1].tail = (paragraph[-1].tail or "") + piece
        else:
            paragraph.text = (paragraph.text or "") + piece.lstrip()
    return paragraph
