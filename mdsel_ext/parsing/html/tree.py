"""Parse a page with lxml without losing any of its text, and read or change the resulting tree."""

import re
from typing import TypeAlias

from lxml import etree

from mdsel_ext.errors import MdselError

Element: TypeAlias = etree._Element

# The depth to which a page's elements may nest. The conversion uses three stack frames for each level.
MAX_DEPTH = 250
REMOVED = "mdsel-removed"  # `sweep` removes the elements that have this tag.

_IS_TOO_DEEP = etree.XPath(f"boolean({'/*' * (MAX_DEPTH + 1)})")
# lxml refuses text that has control characters, and the conversion uses some of them as marks.
_CONTROLS = bytes({*range(32)} - {*b"\t\n\r\f"})
_FORM_FEED_AS_SPACE = bytes.maketrans(b"\f", b" ")
_CONTROL_REFERENCE = re.compile(
    rb"(?i)&#(?:0*(?:[0-8]|1[124-9]|2[0-9]|3[01]|6553[45])(?![0-9])|x0*(?:[0-8bcef]|1[0-9a-f]|fff[ef])(?![0-9a-f]));?"
)
# libxml2 drops what follows the end of the page, and does not know that `<wbr>` has no content.
_MISREAD_TAG = re.compile(rb"(?i)<(?:/body|/html|wbr)\s*/?>")


def parse_tree(html: str) -> Element:
    """Return the page's `<html>` element. Raise an MdselError if it is too deep, or libxml2 gave up on it."""
    data = html.encode("utf-8", "replace").translate(_FORM_FEED_AS_SPACE, _CONTROLS)
    data = data.replace("\ufffe".encode(), b"").replace("\uffff".encode(), b"")
    data = _MISREAD_TAG.sub(b"", _CONTROL_REFERENCE.sub(b" ", data))
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_pis=True, collect_ids=False)
    try:
        root: Element | None = etree.fromstring(data, parser)
    except etree.XMLSyntaxError:  # The log has the cause, unless the page is only empty.
        root = None
    for error in parser.error_log.filter_from_fatals():
        if "depth" in error.message:
            raise too_deep()
        if error.type_name != "ERR_DOCUMENT_EMPTY":
            problem = f"the page's HTML cannot be parsed ({error.message.strip()})."
            raise MdselError("CONVERSION_FAILED", f"{problem} Read the site's Markdown sources instead.")
    if root is not None and _IS_TOO_DEEP(root):
        raise too_deep()
    return etree.Element("html") if root is None else root


def close_paragraphs(content: Element) -> None:
    """End each paragraph before the blocks that HTML5 added, as a browser does. libxml2 puts them inside it."""
    for block in list(content.iterdescendants("details", "figure", "section", "article", "aside", "header")):
        paragraph = block.getparent()
        if paragraph is not None and paragraph.tag == "p" and paragraph is not content:
            after = [block, *block.itersiblings()]
            after[-1].tail, paragraph.tail = (after[-1].tail or "") + (paragraph.tail or ""), None
            for element in reversed(after):
                paragraph.addnext(element)


def too_deep() -> MdselError:
    problem = f"the page's HTML is nested deeper than the limit of {MAX_DEPTH} elements."
    return MdselError("TOO_DEEP", f"{problem} Look for tags that are never closed.")


def classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def with_class(scope: Element, name: str, *tags: str) -> list[Element]:
    """Return the elements that have a class, among `scope` and its descendants. `tags` narrows the search."""
    return [element for element in scope.iter(*tags) if name in element.get("class", "") and name in classes(element)]


def raw_text(element: Element) -> str:
    """Return all the text inside an element, with its whitespace."""
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def plain_text(element: Element) -> str:
    """Return the text inside an element, with its whitespace collapsed."""
    return " ".join(raw_text(element).split())


def rewrite(element: Element, tag: str, text: str, **attributes: str) -> None:
    """Give an element another tag, and replace its content and attributes. It keeps its id."""
    if element_id := element.get("id"):
        attributes.setdefault("id", element_id)
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text
    element.attrib.update(attributes)


def move(element: Element, parent: Element, first: bool = False) -> None:
    """Move an element to the end or the start of `parent`. The text after the element stays where it was."""
    if element.tail:
        stand_in = etree.Element("span")
        stand_in.tail, element.tail = element.tail, None
        element.addprevious(stand_in)
    if first:
        element.tail, parent.text = parent.text, None
        parent.insert(0, element)
    else:
        parent.append(element)


def sweep(scope: Element) -> None:
    """Remove the elements whose tag is REMOVED. Removing them one by one could take quadratic time."""
    etree.strip_elements(scope, REMOVED, with_tail=False)
