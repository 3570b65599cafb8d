"""Pages whose HTML is changed after the conversion, as a hook would change it, and what mdsel publishes for them."""

import re

import markdown
from bs4 import BeautifulSoup

from mdsel_ext import parse
from mdsel_ext.model.page import Conversion
from mdsel_ext.publish.built_page import BuiltPage
from tests.generate import EXTENSIONS

ALTERNATE_TABS = {"pymdownx.tabbed": {"alternate_style": True}}


def html_of(source, extensions=(), configs=None):
    return markdown.markdown(source, extensions=[*EXTENSIONS, *extensions], extension_configs=configs or {})


def built_page_of(source, change=str, has_marks=False, extensions=(), configs=None):
    """Convert a page as a build does, with or without `data-mdsel` attributes, and apply `change` to its HTML."""
    configs = configs or {}
    md = markdown.Markdown(
        extensions=[*EXTENSIONS, *extensions, "mdsel"],
        extension_configs={**configs, "mdsel": {"attributes": "all" if has_marks else "none"}},
    )
    html, page = md.convert(source), md.mdsel._page
    page = page._replace(provenance=page.provenance._replace(conversion=Conversion(html, is_as_recorded=True)))

    def parse_edited(edited):
        return parse("\n".join(edited.lines), extensions=[*EXTENSIONS, *extensions], extension_configs=configs)._page

    content = change(html)
    return BuiltPage(page, f"<nav><p>tide</p></nav><article>{content}</article><p>rope</p>", parse_edited, content)


def published(source, change=str, **options):
    page = built_page_of(source, change, **options).page
    return page.markdown_of(page.blocks[0])


def minified(html):
    """Leave out what a minifier may: the end tags that a browser infers, and the quotes around simple values."""
    html = re.sub(r"</p>(?=\s*<(?:/li|/dd|/div|/blockquote|p|ul|ol|h\d|table)\b)|</(?:li|dt|dd|td|th|tr)>", "", html)
    return re.sub(r"<[^<>]*>", lambda tag: re.sub(r'="([\w.#:-]+)"(?=[ >])', r"=\1", tag[0]), html)


def as_seen(html):
    """Return the words and URLs that a reader gets from some HTML, in order. Tab labels are sorted to the end."""
    soup = BeautifulSoup(html, "html.parser")
    for mark in soup.find_all(class_=("footnote-ref", "footnote-backref")):
        mark.decompose()
    for tag in soup.find_all(("a", "img")):
        tag.insert_before(f" {tag.get('href') or tag.get('src')} {tag.get('alt', '')} ")
    for tag in soup.find_all(("p", "li", "div", "dt", "dd", "td", "th", "label", "summary", "pre", "h2", "h4")):
        tag.insert_before(" ")
        tag.insert_after(" ")
    return soup.get_text().split()


def outline(html):
    """Return the nesting of the blocks in some HTML."""
    tags = ("ul", "ol", "li", "blockquote", "details", "table", "pre", "dl", "dd", "h1", "h2", "h3", "h4", "div")
    found = BeautifulSoup(html, "html.parser").find_all(tags)
    return [[(tag.name, tag.get("class")) for tag in (inner, *inner.parents) if tag.name in tags] for inner in found]
