"""The published files: each page's Markdown, llms.txt, llms-full.txt and mdsel.json."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from mdsel_ext import limits
from mdsel_ext.excerpts.index import Index
from mdsel_ext.excerpts.relink import Labels, Relinker
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.publish.navigation import Listed, title_from_name
from mdsel_ext.publish.output import INDEX_NAME, Output
from mdsel_ext.sources.site_config import patterns
from mdsel_ext.text.front_matter import header_value
from mdsel_ext.text.urls import Layout, Target
from mdsel_ext.text.words import one_line

FORMAT = 1


class Published(NamedTuple):
    files: list[str]
    namespaces: list[str]
    warnings: list[str]


def privacy_test(options: Mapping[str, Any]) -> Callable[[str, Mapping[str, Any]], bool]:
    """Given a page's file and front matter, whether it stays out of the published files."""
    excluded = patterns("\n".join(options.get("exclude") or ()))

    def is_private(file: str, meta: Mapping[str, Any]) -> bool:
        opted_out = str(meta.get("mdsel")).lower() == "false" or str(meta.get("draft")).lower() == "true"
        return opted_out or excluded.match_file(file)

    return is_private


def markdown_path(url: str) -> str:
    """Beside the HTML file that this URL leads to."""
    path = unquote(url)
    return f"{path}index.md" if not path or path.endswith("/") else f"{posixpath.splitext(path)[0]}.md"


class Publisher:
    """`settings` has the site's name and description, and `options` those of the plugin."""

    def __init__(
        self, layout: Layout, settings: Mapping[str, Any], options: Mapping[str, Any], listed: list[Listed]
    ) -> None:
        self._layout = layout
        self._options = options
        self._listed = {entry.file: entry for entry in listed}
        self._markdown: dict[str, str] = {}  # for each URL that leads to a published page, that of its Markdown
        for url in map(layout.url_of, self._listed if self._wants("markdown") else ()):
            markdown = quote(markdown_path(url))
            self._markdown.update(
                dict.fromkeys((url, url.rstrip("/"), markdown.removesuffix(".md") + ".html"), markdown)
            )
        description = options.get("description") or settings.get("site_description")
        self._head = f"# {_as_text(settings.get('site_name') or 'Documentation')}\n"
        self._head += f"\n> {_as_text(description)}\n" if description else ""

    def _wants(self, name: str) -> bool:
        return self._options.get(name) is not False

    def publish(self, pages: Iterable[Page], output: Output) -> Published:
        """The pages come in the order of the list, and each is let go before the next."""
        index, labels = Index(limits.max_words(None)), Labels()
        contents, section = [self._head], None
        full_name = f"{output.prefix}llms-full.txt"
        with ExitStack() as stack:
            full = stack.enter_context(output.open(full_name)) if self._wants("llms_full_txt") else None
            if full:
                full.write(self._head)
            for page in pages:
                listed, url = self._listed[page.file], self._layout.url_of(page.file)
                title = listed.title or page.title or title_from_name(page.file)
                # The site-wide files lie side by side, so a link reads the same in each.
                link = self._layout.address(self._markdown.get(url, url), full_name)
                document = index.add(page, page.file)
                document.update(url=self._layout.address(url, full_name), title=title)
                if self._wants("markdown"):
                    document["markdown_url"] = link
                    output.write(markdown_path(url), self._portable(page, self._markdown[url], lambda _: "") + "\n")
                if full:
                    text = self._portable(page, full_name, partial(labels.suffix, page.namespace))
                    heading = "" if "heading:h1" in page.numbers else f"# {_as_text(title)}\n\n"
                    full.write(f"\n<!-- {link} -->\n\n{heading}{text}\n")
                if section != listed.section:
                    section = listed.section
                    contents.append(f"\n## {_as_text(section)}\n\n")
                description = header_value(page.source.header, "description")
                note = f": {_as_text(description)}" if description and isinstance(description, str) else ""
                contents.append(f"- [{_as_text(title)}]({link}){note}\n")
        if self._wants("llms_txt"):
            output.write(f"{output.prefix}llms.txt", "".join(contents))
        if self._wants("index"):
            with output.open(output.prefix + INDEX_NAME) as file:
                file.write(json.dumps({"format": FORMAT, **index.data(), "files": output.written}, ensure_ascii=False))
        output.remove_outdated()
        return Published(list(output.written), [document["namespace"] for document in index.documents], output.warnings)

    def _portable(self, page: Page, holder: str, suffix: Callable[[Definition], str]) -> str:
        """The page's Markdown, for the file at the URL `holder`."""

        def write(target: Target) -> str | None:
            url = self._markdown.get(target.url) or self._markdown.get(quote(target.url), target.url)
            return (
                None
                if url == holder and target.link.startswith("#")
                else self._layout.address(url, holder) + target.tail
            )

        relinker, document = Relinker(page, self._layout.relocator(page.file, write), suffix), page.blocks[0]
        return relinker.with_definitions("\n".join(relinker.rewrite(document.first, page.lines_of(document))))


def _as_text(text: object) -> str:
    escaped = re.sub(r"[\\`*\[\]]|(?<!\w)_", r"\\\g<0>", one_line(str(text)))
    return re.sub(r"&(?=#?\w+;)", "&amp;", escaped).replace("<", "&lt;")
