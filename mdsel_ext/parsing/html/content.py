"""Find the element that has a page's content, and the page's title."""

import re
from typing import NamedTuple
from urllib.parse import urljoin

from lxml import etree

from mdsel_ext.parsing.html.tree import REMOVED, Element, classes, plain_text, sweep, with_class

# The classes that Material, Zensical, PyData's theme, Docusaurus and VitePress put on the content.
_CONTENT_CLASSES = ("md-content__inner", "bd-article", "theme-doc-markdown", "vp-doc")
_ROLE_MAIN = etree.XPath("descendant::*/@role[. = 'main']/..")
_ARTICLE_BODY = etree.XPath("descendant::*/@itemprop[. = 'articleBody']/..")
_MKDOCS_GENERATOR = re.compile(r"(?i)mkdocs|properdocs|zensical")
_MKDOCS_SCRIPT = re.compile(r"\bvar (?:base_url|mkdocs_page_name) ?=")  # MkDocs' own themes name no generator.
_SITE_NAME = re.compile(r" [-|–—·] (?!.* [-|–—·] ).*")


class PageContent(NamedTuple):
    """The element that has a page's content, and what is known about it."""

    element: Element
    is_mkdocs: bool  # Whether Python-Markdown made the content, so that its elements mirror the source's blocks.
    is_whole_body: bool = False  # Whether the page does not mark its content, so that the theme is part of it.


def find_content(root: Element) -> PageContent:
    """Return the smallest element that is known to have all of the page's content."""
    for article in root.iter("article"):  # This is the usual case, and it needs no look at the navigation.
        if "md-content__inner" in classes(article):
            return PageContent(article, is_mkdocs=True)
    is_mkdocs = _is_mkdocs(root)
    mains = [main for main in (*root.iter("main"), *_ROLE_MAIN(root)) if main.get("hidden") is None]
    # One of these elements may be inside another, and the inner one then leaves out more of the theme.
    main = mains[0] if mains else None
    if len(mains) > 1:
        inner = [other for other in mains[1:] if mains[0] in other.iterancestors()]
        main = max(inner or mains, key=lambda element: len(plain_text(element)))
    scope = root if main is None else main
    for found in (_ARTICLE_BODY(scope), *(with_class(scope, name, "div", "article") for name in _CONTENT_CLASSES)):
        if len(found) == 1 and not (main is None and _has_title_outside(found[0], root)):
            return PageContent(found[0], is_mkdocs)
    if main is not None:
        return PageContent(main, is_mkdocs)
    articles = list(root.iter("article"))
    if len(articles) == 1 and all(articles[0] in heading.iterancestors() for heading in root.iter("h1")):
        return PageContent(articles[0], is_mkdocs)
    return PageContent(root, is_mkdocs=False, is_whole_body=True)


def _has_title_outside(element: Element, root: Element) -> bool:
    """Return whether the page's h1 is outside an element, as it is on a home page with a layout of its own."""
    titles = (h1 for h1 in root.iter("h1") if next(h1.iterancestors("nav", "header", "aside"), None) is None)
    return element.find(".//h1") is None and next(titles, None) is not None


def _is_mkdocs(root: Element) -> bool:
    generators = (meta.get("content", "") for meta in root.iter("meta") if meta.get("name") == "generator")
    scripts = (script.text or "" for script in root.iter("script"))
    return any(map(_MKDOCS_GENERATOR.search, generators)) or any(map(_MKDOCS_SCRIPT.search, scripts))


def window_title(root: Element) -> str:
    """Return the page's `<title>`, without the site's name at its end."""
    title = root.find("head/title")
    return "" if title is None else _SITE_NAME.sub("", plain_text(title)[:1000])


def take_theme_title(content: PageContent) -> str:
    """Remove the h1 that a theme adds to a page without one, and return its text. Return "" if there is none.

    MkDocs gives each of the author's headings an id. The theme's has none, or one such as Material's `__skip`.
    """
    heading = content.element.find("h1")
    if not content.is_mkdocs or heading is None or len(heading) or set(heading.keys()) - {"id"}:
        return ""
    if not heading.get("id", "__").startswith("__") or any(map(plain_text, heading.itersiblings(preceding=True))):
        return ""
    title, heading.tag = plain_text(heading), REMOVED
    sweep(content.element)
    return title


def apply_base(root: Element, content: Element) -> None:
    """Join the content's URLs to the page's `<base href>`, so that they are relative to the page itself."""
    base = next((element.get("href", "").strip() for element in root.iter("base") if element.get("href")), "")
    for element in content.iter("a", "img", "iframe", "video", "audio", "source", "embed") if base else ():
        name = "href" if element.tag == "a" else "src"
        if url := element.get(name):
            element.set(name, _joined(base, url.strip()))


def _joined(base: str, url: str) -> str:
    if re.match(r"/|[A-Za-z][\w+.-]*:", base):
        try:
            return urljoin(base, url)
        except ValueError:
            return url
    # `urljoin` would drop the leading `..` of a relative base.
    if re.match(r"/|[A-Za-z][\w+.-]*:", url):
        return url
    return base + url if url.startswith(("#", "?")) else base[: base.rfind("/") + 1] + url
