"""Which page of which host a Markdown instance converts. No host documents how to tell this."""

import inspect
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from markdown import Markdown

from mdsel_ext.errors import MdselError
from mdsel_ext.files import clean_text, decode, read_bytes, with_line_feeds
from mdsel_ext.hosts.config import site_of
from mdsel_ext.model.source import Source
from mdsel_ext.text.front_matter import header_of
from mdsel_ext.upstream import registered

_BUILDERS = ("mkdocs.commands.build", "properdocs.commands.build", "zensical.markdown.render")


class HostPage(NamedTuple):
    """The page that a host made a Markdown instance for."""

    host: str
    config: Any
    file: str  # relative to the docs folder
    host_file: Any = None  # MkDocs' object for it, where the host has one
    files: Any = None  # and for all files
    is_excerpt: bool = False  # Material's blog converts each post again, for its lists of posts
    url: str = ""  # under Zensical, which has no files to ask
    meta: Mapping[str, Any] = {}


def host_page(md: Markdown) -> HostPage | None:
    links = registered(md.treeprocessors, "relpath")
    if hasattr(links, "config"):
        host = type(links).__module__.partition(".")[0]
        return HostPage(host, links.config, links.file.src_uri, links.file, links.files, "excerpt" in md.treeprocessors)
    if context := registered(md.preprocessors, "rendering_context"):
        return HostPage("zensical", context.config, context.page.path, url=context.page.url, meta=context.page.meta)
    return None


def is_for_a_docstring(md: Markdown) -> bool:
    return "mkdocstrings_headings" in md.treeprocessors


def is_inside_a_build() -> bool:
    """Whether a host is further up the stack. A hook's own Markdown instance has no other sign of it."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") not in _BUILDERS:
        frame = frame.f_back
    return frame is not None


def written_source(page: HostPage, namespace: str, converted: str) -> Source:
    """The page as its file has it. The host converts it less its front matter, and perhaps as plugins changed it."""
    text, converted = clean_text(_file_text(page) or converted), with_line_feeds(converted)
    header = text[: len(text) - len(converted)] if text.endswith(converted) else header_of(text, key_values=True)
    return Source.of_text(namespace, page.file, header, text[len(header) :])


def _file_text(page: HostPage) -> str | None:
    with suppress(OSError, ValueError, MdselError):
        if page.host_file is not None:
            return str(page.host_file.content_string)
        path = os.path.join(site_of(page.config).docs_dir, page.file)
        return decode(read_bytes(path, path), path)
    return None
