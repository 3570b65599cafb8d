"""The data files and `<head>` tags that the inspector and the copy button need in a built site.

The pins file maps each page's URL to its blocks' pins, so that a pinned link can find a block on another page.
"""

import copy
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from html import escape
from pathlib import Path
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
from mdsel_ext.text.urls import relative

_PINS_FILE = "mdsel-pins.json"
# Links start with this if the site has no `site_url`. The inspector replaces it with the URL that serves the site.
_PLACEHOLDER_URL = "https://site.invalid/"
_END_OF_HEAD = re.compile(rb"(?i)</head\s*>|<body\b")


def write_inspector_data(built_pages: Mapping[str, BuiltPage | None], layout: Layout, output: Output) -> None:
    """Write a file of block Markdown for each published page, and one file with the pins of all pages.

    Blocks that the build changed are left out, and so are the pins of embedded copies. `built_pages` has the published
    pages by file. A value of None means that a `--dirty` build skipped the page, which then keeps its earlier pins.
    """
    previous: dict[str, str] = {}
    if None in built_pages.values():
        with suppress(OSError, ValueError):
            previous = json.loads(Path(output.folder, output.prefix + _PINS_FILE).read_bytes())
    pins = {}
    for file, built_page in built_pages.items():
        url = layout.url_of(file).removeprefix(output.prefix)
        if built_page:
            blocks = [block for block in built_page.original.blocks[1:] if not built_page.changes(block)]
            output.write(inspector_data_path(layout.url_of(file)), _data_json(built_page, blocks, layout))
            originals = (block for block in blocks if not is_embedded(built_page.original, block))
            pins[url] = " ".join(dict.fromkeys(pin_of(built_page.original, block) for block in originals))
        elif url in previous:
            pins[url] = previous[url]
    output.write(output.prefix + _PINS_FILE, json.dumps(pins))


def add_to_head(html: Path, page: Page, url: str, output: Output, has_inspector: bool, has_copy_button: bool) -> None:
    """Add the tags for the inspector and the copy button to the HTML file of the page at `url`.

    This edits the finished file, because only then is it known whether the page was published.
    """

    def link_to(path: str) -> str:
        return escape(relative(quote(path), url))

    tags = []
    if has_inspector:
        tags.append(f'<meta name="mdsel-prefix" content="{escape(page.selector_prefix)}">')
        tags.append(f'<meta name="mdsel-pins" content="{link_to(output.prefix + _PINS_FILE)}">')
        if inspector_data_path(url) in output.written:
            tags.append(f'<meta name="mdsel-markdown" content="{link_to(inspector_data_path(url))}">')
    if has_copy_button and markdown_path(url) in output.written:
        tags.append(f'<link rel="alternate" type="text/markdown" href="{link_to(markdown_path(url))}">')
    if tags and (end := _END_OF_HEAD.search(data := html.read_bytes())):
        html.write_bytes(data[: end.start()] + "".join(tags).encode() + data[end.start() :])


def _data_json(built_page: BuiltPage, blocks: list[Block], layout: Layout) -> str:
    """Return the inspector's JSON for a page: the Markdown of each of `blocks`, by its selector in the HTML."""
    page, absolute_layout = built_page.original, copy.copy(layout)
    absolute_layout.site_url = layout.site_url or _PLACEHOLDER_URL
    relocate = absolute_links(page._replace(provenance=page.provenance._replace(layout=absolute_layout)))

    def portable(block: Block) -> str:
        """Return a block's Markdown with absolute links, with the definitions that it uses, and without comments."""
        # `destination` accepts line indexes of the edited page, which are the original's only if there are no edits.
        destination = None if built_page.edits else built_page.destination
        relinker = Relinker(page, relocate, comment="", destination=destination)
        text = close_gaps(page.lines_of(block), relinker.portable_lines(block)).strip("\n")
        # The site may hide a footnote even though it shows the text that refers to it.
        return "\n\n".join([text, *relinker.needed_definitions(text, unless=built_page.changes_lines)])

    site = {} if layout.site_url else {"site": _PLACEHOLDER_URL}
    markdown = {block.path: portable(block) for block in blocks}
    return json.dumps({"prefix": page.selector_prefix, **site, "markdown": markdown})
