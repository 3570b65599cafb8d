"""Read a page's links from its finished tree and from the raw HTML in it. These are the links that the page has.

A draft is a block under construction. The stash is Python-Markdown's list of finished HTML, a slot is an index in that
list, and a placeholder is the text that stands for a slot in the tree.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

from markdown.util import HTML_PLACEHOLDER_RE

from mdsel_ext.assembling.draft import Draft
from mdsel_ext.model.page import RenderedLink
from mdsel_ext.parsing.stash import Stash
from mdsel_ext.text.html import (
    DECORATION_LINK_CLASSES,
    EMOJI_CLASSES,
    URL_ATTRIBUTES,
    kind_of_link,
    unescape,
    url_spans,
    urls_in_tags,
    without_decorations,
)
from mdsel_ext.text.urls import MARKDOWN
from mdsel_ext.upstream import STASH_OPENING

# The attributes of each element that has a URL.
UrlAttributes = Mapping[Element, Mapping[str, str]]

_MARKDOWN_ATTRIBUTES = {"a": "href", "img": "src"}


def url_attributes(root: Element) -> UrlAttributes:
    """Copy the attributes of the elements that have a URL, except those that extensions add, such as footnote marks.

    Call this before toc adds its links, and before the host rewrites the URLs.
    """
    return {
        element: dict(element.items())
        for element in root.iter()
        if not URL_ATTRIBUTES.isdisjoint(element.keys()) and not _is_decoration(element)
    }


def _is_decoration(element: Element) -> bool:
    """Return whether an extension made this element for a footnote mark or an emoji. Authors use its classes too."""
    classes, alt = element.get("class", "").split(), element.get("alt", "")
    if not EMOJI_CLASSES.isdisjoint(classes):
        return "//" in element.get("src", "") and (alt.startswith((":", "\x02")) or not alt.isascii())
    return element.get("href", "").startswith("#fn") and any(name in DECORATION_LINK_CLASSES for name in classes)


def rendered_links(
    root: Element, attributes: UrlAttributes, stash: Stash, drafts: Sequence[Draft], fence_slots: Collection[int]
) -> list[RenderedLink]:
    """Return the links in a tree, in document order. `drafts` has the draft of each block, by the block's number."""
    numbers = {part: number for number, draft in enumerate(drafts) for part in (*draft.markup, draft.element)}
    by_slot = {draft.slot: number for number, draft in reversed(list(enumerate(drafts))) if draft.slot is not None}
    # A highlighter puts links to line numbers into the HTML of code blocks.
    code_slots = {*fence_slots, *(draft.slot for draft in drafts if draft.type == "block:code" and not draft.from_html)}

    def in_raw_html(text: str, number: int) -> Iterator[RenderedLink]:
        for slot in map(int, HTML_PLACEHOLDER_RE.findall(text)):
            if slot not in code_slots and "=" in (markup := stash.html(slot)):
                markup = HTML_PLACEHOLDER_RE.sub(lambda inner: "" if int(inner[1]) in code_slots else inner[0], markup)
                markup, owner = stash.restore(markup), by_slot.get(slot, number)
                markup = without_decorations(markup) if drafts[owner].generated else markup
                for tag, attribute, (start, end) in urls_in_tags(markup):
                    url = unescape(markup[start:end]).strip()
                    yield RenderedLink(owner, kind_of_link(tag["name"], attribute), url, attribute)

    links: list[RenderedLink] = []
    waiting: list[tuple[Element | str, int]] = [(root, 0)]
    while waiting:
        item, number = waiting.pop()
        if isinstance(item, str):
            links += in_raw_html(item, number)
            continue
        number = numbers.get(item, number)
        if item in attributes:
            links += _of_element(item.tag, attributes[item], stash, number)
        if item.text and STASH_OPENING in item.text:
            links += in_raw_html(item.text, number)
        for child in reversed(item):
            if child.tail and STASH_OPENING in child.tail:
                waiting.append((child.tail, number))
            waiting.append((child, number))
    return links


def _of_element(tag: str, attributes: Mapping[str, str], stash: Stash, number: int) -> Iterator[RenderedLink]:
    """Yield a link for each URL in the attributes of an element, which is in the block with this number."""
    for name, written in attributes.items():
        if name in URL_ATTRIBUTES:
            value = unescape(stash.restore(written)).strip()
            if _MARKDOWN_ATTRIBUTES.get(tag) == name:
                yield RenderedLink(number, kind_of_link(tag, name), value, MARKDOWN)
            else:
                for start, end in url_spans(tag, name, value):
                    yield RenderedLink(number, kind_of_link(tag, name), value[start:end], name)
