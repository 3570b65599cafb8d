"""Give admonitions, tabs, maths and other constructs one form, whichever generator wrote them."""

import re
from itertools import islice

from lxml import etree

from mdsel_ext.parsing.html.content import PageContent
from mdsel_ext.parsing.html.tree import Element, classes, move, plain_text, raw_text, rewrite, with_class
from mdsel_ext.parsing.html_syntax import VERBATIM_TAG
from mdsel_ext.text.html import HEADING_TAGS

ADMONITION_TAG = "mdsel-admonition"  # It has a `marker` such as `!!!`, and a `kind`.
TAB_TAG = "mdsel-tab"  # It has a `marker` too.
TITLE_TAG = "mdsel-title"  # This is the first child of an admonition or a tab.
WRAPPER_TAG = "mdsel-wrapper"  # This stands for HTML that the author wrote. It has the original `tag`.

_ADMONITION_CLASSES = frozenset({"admonition", "theme-admonition", "custom-block", "markdown-alert", "starlight-aside"})
_KIND = re.compile(r"(?:theme-admonition-|markdown-alert-|starlight-aside--|alert--)?([A-Za-z0-9][\w-]*)")
_TITLE_CLASS = re.compile(
    r"\b(?:admonition-title|admonitionHeading|custom-block-title|markdown-alert-title|starlight-aside__title)"
)
# Outside MkDocs, most classes of a `<details>` are there for its style. Only these name a kind of admonition.
_USUAL_KINDS = frozenset({"note", "tip", "info", "hint", "important", "warning", "caution", "danger", "example"})
_TAB_SET_CLASSES = frozenset({"tabbed-set", "sd-tab-set", "tab-set", "vp-code-group"})
_TAB_CLASSES = frozenset({"tabbed-content", "sd-tab-content", "tab-content"})
# The classes of the wrappers that themes, plugins and mkdocstrings add.
_GENERATED_CLASS = re.compile(r"(?:^|\s)(?:md-(?:post|content)|doc(?:-|\s|$)|tabbed-|autodoc)")
_INDENTATION = re.compile(r"\n+[ \t]+")
_TEX = re.compile(r"(?s)\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|(\\begin\{.*)")


def simplify_idioms(content: PageContent) -> None:
    for element in list(
        content.element.iterdescendants("div", "aside", "details", "span", "dt", "p", "math", "ul", "ol")
    ):
        tag, names = element.tag, classes(element)
        if tag == "details" or (tag in ("div", "aside") and not _ADMONITION_CLASSES.isdisjoint(names)):
            _admonition(element, names, content.is_mkdocs)
        elif tag == "math" or not {"math", "arithmatex", "katex", "katex-display"}.isdisjoint(names):
            _maths(element, names)
        elif element.get("role") == "tablist":
            _aria_tabs(element)
        elif not _TAB_SET_CLASSES.isdisjoint(names):
            _labelled_tabs(element)
        elif tag == "dt" and "sig" in names:
            _signature(element)
        elif "doc-md-description" in names:
            _description(element)
    for heading in content.element.iter(*HEADING_TAGS):
        _adopt_id(heading)
    if content.is_mkdocs:
        _mark_wrappers(content.element)


def _admonition(element: Element, names: list[str], is_mkdocs: bool) -> None:
    kinds = [found[1].lower() for name in names if name not in _ADMONITION_CLASSES and (found := _KIND.fullmatch(name))]
    kinds = [kind for kind in kinds if not kind.startswith("admonition-")]  # Sphinx makes that class from the title.
    if element.tag == "details":
        kinds = kinds if is_mkdocs else [kind for kind in kinds if kind in _USUAL_KINDS]
        marker, title = "???" if element.get("open") is None else "???+", element.find("summary")
    else:
        marker, kinds = "!!!", kinds[:1] if "theme-admonition" in names else kinds or ["note"]
        title = next((child for child in islice(element, 1) if _TITLE_CLASS.search(child.get("class", ""))), None)
    element.attrib.update({"marker": marker, "kind": " ".join(kinds)})
    _give_title(element, ADMONITION_TAG, title)


def _give_title(element: Element, tag: str, title: Element | None) -> None:
    title = etree.Element(TITLE_TAG) if title is None else title
    element.tag, title.tag = tag, TITLE_TAG
    move(title, element, first=True)


def _labelled_tabs(tabs: Element) -> None:
    """Simplify a set of tabs that uses radio buttons. The labels may share a wrapper, and so may the bodies."""
    labels = tabs.findall("label") or tabs.findall("div[1]/label")
    bodies = [child for child in tabs if not _TAB_CLASSES.isdisjoint(classes(child)) or "blocks" in classes(child)]
    if len(bodies) == 1 and not tabs.findall("label"):
        bodies = list(bodies[0])
    _pair_tabs(labels, bodies)


def _aria_tabs(tab_list: Element) -> None:
    parent = tab_list.getparent()
    if parent is not None:
        # The list may have a wrapper of its own, which the panels then follow.
        following = parent.getnext() if len(parent) == 1 else tab_list.getnext()
        inside = [] if following is None else following.findall("*[@role='tabpanel']")
        beside = []
        while following is not None and following.get("role") == "tabpanel":
            beside.append(following)
            following = following.getnext()
        _pair_tabs(tab_list.findall(".//*[@role='tab']"), beside or inside)
        if not plain_text(tab_list):  # The labels have moved, and must not leave empty list items behind.
            rewrite(tab_list, "section", "")


def _pair_tabs(labels: list[Element], bodies: list[Element]) -> None:
    if len(labels) != len(bodies):
        return
    for number, (label, body) in enumerate(zip(labels, bodies, strict=True)):
        if body.tag == "pre":
            return
        body.set("marker", "===" if number else "===!")
        if (button := label.get("for")) and body.get("id") is None:
            body.set("button", button)
        _give_title(body, TAB_TAG, label)


def _maths(element: Element, names: list[str]) -> None:
    """Replace maths with its TeX, if the HTML has that."""
    annotation = element.find(".//annotation[@encoding='application/x-tex']")
    is_block = element.tag == "div" or "katex-display" in names or element.get("display") == "block"
    numbers = with_class(element, "eqno", "span")
    text = raw_text(element).strip()
    number = raw_text(numbers[0]).strip() if numbers else ""
    if tex := element.get("alttext") if annotation is None else annotation.text:
        is_block = is_block or bool(with_class(element, "katex-display", "span"))
    elif found := _TEX.fullmatch(text.removeprefix(number).strip()):
        tex = found[found.lastindex or 1]
    else:
        return
    rewrite(element, "section" if is_block else "span", "")
    etree.SubElement(element, VERBATIM_TAG).text = f"$${tex}$$" if is_block else rf"\({tex}\)"
    if number:
        etree.SubElement(element, "p").text = number


def _signature(term: Element) -> None:
    """Make one code span of a signature from Sphinx, which has an element for each word."""
    text = plain_text(term)
    rewrite(term, "dt", "")
    etree.SubElement(term, "code").text = text


def _description(description: Element) -> None:
    """Keep a mkdocstrings description on the same line as the name and the dash before it, as its style sheet does."""
    previous = description.getprevious()
    if previous is not None and (previous.tail or "").rstrip().endswith("–"):
        description.tag = "span"
        if len(description) and description[0].tag == "p":
            description[0].tag = "span"


def _adopt_id(heading: Element) -> None:
    """Give a heading without an id the id of the section that it opens, or else that of an anchor inside it."""
    parent = heading.getparent()
    if heading.get("id") or parent is None:
        return
    is_section = parent.tag == "section" or "section" in classes(parent)
    # Sphinx puts an empty `<span>` before the heading for each of the section's labels.
    opens_it = is_section and all(e.tag in ("span", "a") and not e.text for e in heading.itersiblings(preceding=True))
    candidates = [parent.get("id")] if opens_it else []
    candidates += [anchor.get("id") or anchor.get("name") for anchor in heading.iter("a") if not anchor.get("href")]
    if found := next(filter(None, candidates), None):
        heading.set("id", found)


def _mark_wrappers(content: Element) -> None:
    """Mark the HTML that the author of a MkDocs page wrote, because it is a block in the selectors of the source."""
    for element in list(content.iterdescendants("div", "figure", "figcaption", "center", "aside", "p")):
        if element.tag == "section" or _GENERATED_CLASS.search(element.get("class", "")):
            continue
        # Python-Markdown indents none of the blocks that it makes, so these were written as HTML too.
        is_raw = bool(len(element)) and bool(_INDENTATION.fullmatch(element.text or "")) and element.tag != "p"
        for inner in list(element.iterdescendants("div", "p")) if is_raw else ():
            inner.tag = "section"
        if _is_written(element):
            element.set("tag", "figure" if element.tag == "figure" else "div")
            element.tag = WRAPPER_TAG


def _is_written(element: Element) -> bool:
    if element.tag in ("p", "figcaption"):
        return element.get("align") is not None
    # The attribute `markdown` survives only where it had no effect, and the source then has no such container.
    return element.get("markdown") is None and not (len(element) == 1 and element[0].tag == VERBATIM_TAG)
