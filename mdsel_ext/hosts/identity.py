"""What a Markdown instance can tell about the program that made it: MkDocs, ProperDocs, Zensical, or none."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from markdown import Markdown

from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode, is_inside, read_bytes
from mdsel_ext.sources.site_config import OWN_NAMES, Site

# These register a page's anchors and objects with the host, which must happen once, for the page itself.
_STATEFUL = ("mkdocstrings", "autorefs", "zensical.extensions.preview", "zensical.extensions.macros")


class Host(NamedTuple):
    name: str
    config: Any
    file: str  # the page being converted, relative to the docs folder
    read_file: Callable[[], str | None]  # its text, front matter and all
    is_excerpt: bool  # Material's blog converts each post again, for its lists of posts

    def site(self, docs_dir: str = "") -> Site:
        root = self.config.get("root_dir") or os.path.dirname(self.config.get("config_file_path") or "")
        root, docs_dir = os.path.abspath(root), docs_dir or self.config["docs_dir"]
        docs_dir = os.path.normpath(os.path.join(root, docs_dir))
        settings = {name: self.config.get(name) for name in ("site_url", "use_directory_urls")}
        return Site(root if is_inside(docs_dir, root) else docs_dir, {**settings, "docs_dir": docs_dir})

    def build(self) -> Markdown:
        """An instance like the host's own, for the pages that embeds name."""
        names = [name for name in self.config["markdown_extensions"] if isinstance(name, str) and name not in OWN_NAMES]
        names = [name for name in names if not any(part in name for part in _STATEFUL)]
        return Markdown(extensions=names, extension_configs=self.config["mdx_configs"] or {})


def host_of(md: Markdown) -> Host | None:
    if "relpath" in md.treeprocessors:
        links: Any = md.treeprocessors["relpath"]
        name = type(links).__module__.partition(".")[0]
        if hasattr(links, "config"):
            return Host(
                name, links.config, links.file.src_uri, partial(_content, links.file), "excerpt" in md.treeprocessors
            )
    if "rendering_context" in md.preprocessors:
        context: Any = md.preprocessors["rendering_context"]
        path = os.path.join(context.config["root_dir"], context.config["docs_dir"], context.page.path)
        return Host("zensical", context.config, context.page.path, partial(_read, path), False)
    return None


def _content(file: Any) -> str | None:
    with suppress(OSError, ValueError):
        return str(file.content_string)
    return None


def _read(path: str) -> str | None:
    with suppress(MdselError):
        return decode(read_bytes(path, path), path)
    return None
