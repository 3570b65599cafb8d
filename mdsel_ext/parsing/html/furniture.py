"""Remove "furniture" from the content: navigation, controls, and whatever else a reader does not take for its text."""

import re

from lxml import etree

from mdsel_ext.parsing.html.content import PageContent
from mdsel_ext.parsing.html.tree import REMOVED, Element, classes, plain_text, sweep
from mdsel_ext.text.html import HEADING_TAGS

# This stands for a comment, script or style in a MkDocs page, which is a block of HTML in the page's source.
UNSEEN_TAG = "mdsel-unseen"

_TAGS = frozenset({"head", "title", "script", "style", "template", "noscript", "svg", "nav"})
_ROLES = frozenset({"navigation", "search", "banner", "contentinfo", "doc-toc"})
# These classes are furniture on any site.
_CLASSES = frozenset(
    {
        # Python-Markdown, Material, Zensical and plugins.
        *("headerlink", "footnote-backref", "toc", "md-content__button", "md-source-file", "md-source-date"),
        *("md-feedback", "md-tags", "md-post__header", "md-pagination", "doc-labels", "doc-backlinks"),
        # Sphinx and its themes.
        *("toctree-wrapper", "viewcode-link", "viewcode-back", "sphinxsidebar", "prev-next-area", "copybtn"),
        # Docusaurus, VitePress, Starlight and others.
        *("hash-link", "header-anchor", "anchorjs-link", "sl-anchor-link", "line-numbers-wrapper"),
        *("theme-doc-footer", "theme-doc-toc-mobile", "theme-doc-version-badge"),
    }
)
# An author of a MkDocs page may use these classes for content, and MkDocs' themes keep them outside the content.
_GENERIC_CLASSES = frozenset(
    {
        *("breadcrumb", "breadcrumbs", "table-of-contents", "pagination", "pager", "prev-next", "edit-link"),
        *("edit-this-page", "last-updated", "feedback", "sr-only", "visually-hidden", "skip-link"),
    }
)
# The ids and classes that usually name the parts of a theme, on a page that does not mark its content.
_THEME_NAME = re.compile(r"(?i)(?:(?:site|page|top|main)[-_]?)?(?:nav|navbar|navigation|menu|sidebar|footer|toc)")
_PERMALINK_TEXTS = ("", "#", "¶", "§", "🔗", "\u200b")


def remove_furniture(content: PageContent) -> None:
    for unseen in list(content.element.iter(etree.Comment, "script", "style")) if content.is_mkdocs else ():
        unseen.addprevious(etree.Element(UNSEEN_TAG))
    etree.strip_tags(content.element, etree.Comment)
    waiting = list(content.element)
    while waiting:
        element = waiting.pop()
        if _is_furniture(element, content):
            element.tag = REMOVED
        elif element.tag == "pre":  # A highlighter's spans are too many to look at.
            for control in list(element.iter("button", "script", "style", "svg")):
                control.tag = REMOVED
        else:
            waiting += element
    sweep(content.element)
    for heading in content.element.iter(*HEADING_TAGS):
        _remove_permalinks(heading)


def _is_furniture(element: Element, content: PageContent) -> bool:
    tag, role = element.tag, element.get("role")
    if role in ("tab", "tabpanel"):  # A tab's label may be a button, and its content is hidden until it is chosen.
        return False
    if tag in _TAGS or role in _ROLES or _is_hidden(element):
        return True
    names = classes(element)
    if not _CLASSES.isdisjoint(names):
        return True
    if tag in ("button", "select"):  # In a MkDocs page, these are the author's unless they have a class of Material's.
        return not content.is_mkdocs or any(name.startswith("md-") and "md-button" not in name for name in names)
    if tag == "details":
        return _is_source_listing(element, names)
    if content.is_mkdocs:
        return False
    if not _GENERIC_CLASSES.isdisjoint(names) or {"contents", "topic"} <= set(names):
        return True
    if tag == "footer":
        return next(element.iterancestors("blockquote", "figure"), None) is None
    if content.is_whole_body and tag != "body":
        is_named = tag in ("div", "ul") and any(map(_THEME_NAME.fullmatch, [*names, element.get("id", "")]))
        is_banner = tag == "header" and next(element.iterancestors("article", "section"), None) is None
        return (is_named or is_banner or tag == "aside") and element.find(".//h1") is None
    return False


def _is_hidden(element: Element) -> bool:
    is_hidden = element.get("hidden") not in (None, "until-found")
    return is_hidden or "display:none" in element.get("style", "").replace(" ", "")


def _is_source_listing(details: Element, names: list[str]) -> bool:
    """Return whether this is mkdocstrings' listing of an object's source, and the object shows more than that."""
    parent = details.getparent()
    if parent is None or "doc-contents" not in classes(parent) or details.find("summary/code") is None:
        return False
    is_alone = parent.getprevious() is None and details.getprevious() is None and details.getnext() is None
    return ("quote" in names or "mkdocstrings-source" in names) and not is_alone


def _remove_permalinks(heading: Element) -> None:
    """Remove a heading's links to itself, and keep their text if it is the title. Their ids stay."""
    parent = heading.getparent()
    for link in heading.iter("a"):
        url = link.get("href", "")
        ids = (heading.get("id"), link.get("id"), link.get("name"), None if parent is None else parent.get("id"))
        if url.startswith("#") and plain_text(link) in _PERMALINK_TEXTS:
            link.text = None
            del link[:], link.attrib["href"]
        elif url.startswith("#") and (url[1:] in ids or {"toclink", "toc-backref"} & set(classes(link))):
            del link.attrib["href"]
