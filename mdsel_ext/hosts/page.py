"""Detecting which host (MkDocs, ProperDocs or Zensical) made a Markdown instance, and for which page.

No host documents this, so it is read from the processors that each host adds to the instance.
"""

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

# The modules from which the hosts convert their pages.
_BUILDERS = ("mkdocs.commands.build", "properdocs.commands.build", "zensical.markdown.render")


class HostPage(NamedTuple):
    """The page that a host made a Markdown instance for."""

    host: str  # "mkdocs", "properdocs" or "zensical".
    config: Any  # The host's config object.
    file: str  # The page's path, relative to the docs folder.
    host_file: Any = None  # MkDocs' File object for the page. None under Zensical.
    files: Any = None  # MkDocs' collection of all files. None under Zensical.
    is_blog_excerpt: bool = False  # True when Material's blog converts a post again for a list of posts.
    url: str = ""  # The page's URL. Set only under Zensical, which has no File objects.
    meta: Mapping[str, Any] = {}  # The page's metadata. Set only under Zensical.


def host_page(md: Markdown) -> HostPage | None:
    """Return the page that a host is converting with this instance, or None if no host made the instance."""
    relpath = registered(md.treeprocessors, "relpath")  # MkDocs' processor for relative links knows its page.
    if hasattr(relpath, "config"):
        host = type(relpath).__module__.partition(".")[0]
        is_blog_excerpt = "excerpt" in md.treeprocessors
        return HostPage(host, relpath.config, relpath.file.src_uri, relpath.file, relpath.files, is_blog_excerpt)
    if context := registered(md.preprocessors, "rendering_context"):
        return HostPage("zensical", context.config, context.page.path, url=context.page.url, meta=context.page.meta)
    return None


def is_for_a_docstring(md: Markdown) -> bool:
    """Return whether mkdocstrings made this instance to convert docstrings."""
    return "mkdocstrings_headings" in md.treeprocessors


def is_inside_a_build() -> bool:
    """Return whether a host's build is on the call stack.

    A Markdown instance that a hook creates shows no other sign of running inside a build.
    """
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") not in _BUILDERS:
        frame = frame.f_back
    return frame is not None


def written_source(page: HostPage, namespace: str, converted: str) -> Source:
    """Return the page's Source as it is written in its file, or as `converted` if the file cannot be read.

    `converted` is the text that the host converts. It has no front matter, and plugins may have changed it.
    """
    text, converted = clean_text(_file_text(page) or converted), with_line_feeds(converted)
    # If no plugin changed the text, the front matter is exactly what the host cut off its start.
    header = text[: len(text) - len(converted)] if text.endswith(converted) else header_of(text, key_values=True)
    return Source.of_text(namespace, page.file, header, text[len(header) :])


def _file_text(page: HostPage) -> str | None:
    """Return the text of the page's file, or None if it cannot be read."""
    with suppress(OSError, ValueError, MdselError):
        if page.host_file is not None:
            return str(page.host_file.content_string)
        path = os.path.join(site_of(page.config).docs_dir, page.file)
        return decode(read_bytes(path, path), path)
    return None
