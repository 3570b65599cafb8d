"""What a Markdown instance can tell about the program that made it: MkDocs, ProperDocs, Zensical, or none."""

import os
from contextlib import suppress
from typing import Any

from markdown import Markdown

from mdsel_ext import upstream
from mdsel_ext.errors import MdselError
from mdsel_ext.files import clean_text, decode, is_inside, read_bytes, with_line_feeds
from mdsel_ext.model.source import Source
from mdsel_ext.site.config import OWN_NAMES, SiteConfig
from mdsel_ext.text.front_matter import header_of
from mdsel_ext.upstream import HostPage

# These register a page's anchors and objects with the host, which must happen once, for the page itself.
_STATEFUL = ("mkdocstrings", "autorefs", "zensical.extensions.preview", "zensical.extensions.macros")


def site_of(config: Any, docs_dir: str = "") -> SiteConfig:
    """From a host's own config."""
    config_file = config.get("config_file_path") or "mkdocs.yml"
    root = os.path.abspath(config.get("root_dir") or os.path.dirname(config_file))
    docs_dir = os.path.normpath(os.path.join(root, docs_dir or config["docs_dir"]))
    absolute_links = getattr(getattr(config.get("validation"), "links", None), "absolute_links", None)
    names = (getattr(item, "name", item) for item in config["markdown_extensions"])
    return SiteConfig(
        root=root if is_inside(docs_dir, root) else docs_dir,
        docs_dir=docs_dir,
        config_name=os.path.basename(config_file),
        **{name: config.get(name) for name in ("site_name", "site_description", "site_url", "repo_url")},
        use_directory_urls=bool(config.get("use_directory_urls")),
        absolute_links=getattr(absolute_links, "name", "") == "RELATIVE_TO_DOCS",
        plugins=upstream.markdown_plugins(config),
        extensions={name: (config["mdx_configs"] or {}).get(name, {}) for name in names if isinstance(name, str)},
    )


def markdown_like(config: Any, file: str) -> Markdown:
    """An instance like the host's own, for the pages that embeds name."""
    names = [name for name in config["markdown_extensions"] if isinstance(name, str) and name not in OWN_NAMES]
    names = [name for name in names if not any(part in name for part in _STATEFUL)]
    with upstream.as_current_file(config, file):
        md = Markdown(extensions=names, extension_configs=config["mdx_configs"] or {})
    upstream.run_no_fences(md)
    return md


def written_source(page: HostPage, namespace: str, converted: str) -> Source:
    """The page as its file has it. The host converts it less its front matter, and perhaps as plugins changed it."""
    text, converted = clean_text(_file_text(page) or converted), with_line_feeds(converted)
    header = text[: len(text) - len(converted)] if text.endswith(converted) else header_of(text, key_values=True)
    return Source.of_text(namespace, page.file, header, text[len(header) :])


def _file_text(page: HostPage) -> str | None:
    with suppress(OSError, ValueError, MdselError):
        if page.own_file is not None:
            return str(page.own_file.content_string)
        path = os.path.join(site_of(page.config).docs_dir, page.file)
        return decode(read_bytes(path, path), path)
    return None
