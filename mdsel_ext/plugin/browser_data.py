"""The data files and `<head>` tags that the inspector and the copy button need in a built site.

A page's data file has the Markdown that the buttons copy. Its `version` is also in the page's head, so that a browser
can tell whether the two belong together. The pins file maps each page's URL to its blocks' pins, so that a pinned link
can find a block on another page.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from html import escape
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mdsel_ext.excerpts.excerpt import absolute_links
from mdsel_ext.excerpts.relink import Relinker, close_gaps
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.publish.built_page import BuiltPage
from mdsel_ext.publish.output import Output
from mdsel_ext.publish.publisher import inspector_data_path, markdown_path
from mdsel_ext.selectors.lookup import is_embedded
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.site.layout import Layout
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.urls import Relocate, relative

_PINS_FILE = "mdsel-pins.json"
_END_OF_HEAD = re.compile(rb"(?i)</head\s*>|<body\b")
_PIN_ATTRIBUTE = re.compile(rb"""\bdata-mdsel-pin=["']?(\w+)""")
# The element from which Material's script reads its settings. A minifier may have removed the quotes.
_MATERIAL_CONFIG = re.compile(rb"""\bid=["']?__config\b""")


class BrowserData:
    """The writer of one build's data files and head tags. `options` are those of the plugin.

    `built_pages` has the published pages by file. A value of None means that a `--dirty` build skipped the page.
    Call `write_site_files` before the site is published, `write_page_files` during that, and `add_to_head` after it.
    """

    def __init__(
        self,
        built_pages: Mapping[str, BuiltPage | None],
        layout: Layout,
        output: Output,
        options: Mapping[str, Any],
        has_inspector: bool,
    ) -> None:
        self._built_pages, self._layout, self._output = built_pages, layout, output
        self._has_inspector, self._has_copy_button = has_inspector, options["copy_button"]
        self._publishes_relative_links = not (layout.site_url or options["base_url"])
        self._versions: dict[str, str] = {}  # The version of each data file that was written, by the page's URL.
        self._pins: dict[str, str] = {}  # The content of the pins file.
        self._page_counts: Counter[str] = Counter()  # The number of pages that have each pin.

    def write_site_files(self) -> None:
        """Write the pins file, and keep the pins and the text file of each page that the build skipped.

        The pins of embedded copies are left out, and so are those of blocks that the build changed.
        """
        output, previous = self._output, dict[str, str]()
        for file, built_page in self._built_pages.items():
            if self._has_copy_button and not built_page:
                output.keep(_text_path(self._layout.url_of(file)))
        if not self._has_inspector:
            return
        if None in self._built_pages.values():
            with suppress(OSError, ValueError):
                previous = json.loads(Path(output.folder, output.prefix + _PINS_FILE).read_bytes())
        for file, built_page in self._built_pages.items():
            url = self._layout.url_of(file).removeprefix(output.prefix)
            if built_page:
                page = built_page.original
                originals = (block for block in _unchanged_blocks(built_page) if not is_embedded(page, block))
                self._pins[url] = " ".join(dict.fromkeys(pin_of(page, block) for block in originals))
            elif url in previous:
                self._pins[url] = previous[url]
        self._page_counts.update(pin for pins in self._pins.values() for pin in pins.split())
        output.write(output.prefix + _PINS_FILE, json.dumps(self._pins))

    def write_page_files(self, file: str, markdown: str, markdown_under: Callable[[str], str]) -> None:
        """Write the data file of a page that has just been published, and its text file if it needs one.

        `markdown` is the published text, if any. `markdown_under` returns it with the given text before each URL.
        """
        url, built_page = self._layout.url_of(file), self._built_pages[file]
        has_copy_button = self._has_copy_button and bool(markdown)
        if not built_page or not (self._has_inspector or has_copy_button):
            return
        page = built_page.original
        published = markdown if has_copy_button else ""
        data: dict[str, Any] = {"prefix": page.selector_prefix}
        relocate = absolute_links(page)
        if not self._layout.site_url:
            site = data["site"] = _placeholder_url("\n".join([*page.source.lines, published]))
            relocate = self._layout.relocator(file, lambda target: site + target.url + target.tail)
        if self._has_inspector:
            blocks = _unchanged_blocks(built_page)
            data["markdown"] = {block.path: _portable(built_page, block, relocate) for block in blocks}
        if has_copy_button:
            data["page"] = markdown_under(data["site"]) if self._publishes_relative_links else published
        version = digest(json.dumps(data), 16)
        if self._output.write(inspector_data_path(url), json.dumps({**data, "version": version})):
            self._versions[url] = version
        if not published.isascii():
            # Many servers send no charset, and browsers then guess. A byte order mark settles it, but would get in the
            # way of programs that read the Markdown, so "View as Markdown" gets its own copy.
            self._output.write(_text_path(url), f"\ufeff{published}")

    def add_to_head(self, html_file: Path, page: Page, url: str) -> None:
        """Add the tags for the inspector and the copy button to the HTML file of the page at `url`.

        This edits the finished file, because only then is it known whether the page was published.
        """
        if not (self._has_inspector or self._has_copy_button):
            return

        def link_to(path: str) -> str:
            return relative(quote(path), url)

        html, settings, link = html_file.read_bytes(), {}, ""
        if self._has_inspector:
            settings["prefix"] = page.selector_prefix
            settings["pins"] = link_to(self._output.prefix + _PINS_FILE)
            settings["shared-pins"] = " ".join(self._shared_pins(html, url))
        if url in self._versions:
            settings["markdown"], settings["version"] = link_to(inspector_data_path(url)), self._versions[url]
        if _text_path(url) in self._output.written:
            settings["text"] = link_to(_text_path(url))
        if self._has_copy_button and markdown_path(url) in self._output.written:
            # Material takes each `link[rel=alternate]` for a translation, and requests a sitemap beside it. That
            # selector compares the whole value, whereas HTML defines `rel` as a list of words, so a space avoids it.
            rel = "alternate " if _MATERIAL_CONFIG.search(html) else "alternate"
            link = f'<link rel="{rel}" type="text/markdown" href="{escape(link_to(markdown_path(url)))}">'
        tags = "".join(f'<meta name="mdsel-{name}" content="{escape(value)}">' for name, value in settings.items())
        if (tags or link) and (end := _END_OF_HEAD.search(html)):
            html_file.write_bytes(html[: end.start()] + (tags + link).encode() + html[end.start() :])

    def _shared_pins(self, html: bytes, url: str) -> list[str]:
        """Return the pins in a page's HTML that the pins file also lists for another page."""
        own = set(self._pins.get(url.removeprefix(self._output.prefix), "").split())
        in_html = dict.fromkeys(pin.decode() for pin in _PIN_ATTRIBUTE.findall(html))
        return [pin for pin in in_html if self._page_counts[pin] > (1 if pin in own else 0)]


def _text_path(url: str) -> str:
    """Return the path of the copy of a page's Markdown that is meant for viewing in a browser."""
    return markdown_path(url).removesuffix(".md") + ".mdsel.txt"


def _placeholder_url(text: str) -> str:
    """Return a URL to stand for the unknown URL of the site, which the browser puts in its place.

    The URL does not occur in `text`, so replacing it changes nothing but links.
    """
    urls = (f"https://site{number or ''}.invalid/" for number in count())
    return next(url for url in urls if url not in text)


def _unchanged_blocks(built_page: BuiltPage) -> list[Block]:
    """Return the blocks that the site shows as they were written."""
    return [block for block in built_page.original.blocks[1:] if not built_page.changes(block)]


def _portable(built_page: BuiltPage, block: Block, relocate: Relocate) -> str:
    """Return a block's Markdown with relocated links, with the definitions that it uses, and without comments."""
    page = built_page.original
    relinker = Relinker(page, relocate, comment="", destination=built_page.original_destination)
    text = close_gaps(page.lines_of(block), relinker.portable_lines(block)).strip("\n")
    # The site may hide a footnote even though it shows the text that refers to it.
    return "\n\n".join([text, *relinker.needed_definitions(text, unless=built_page.changes_lines)])
