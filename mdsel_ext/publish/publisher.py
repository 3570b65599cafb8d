"""Writing the published files: each page's Markdown, llms.txt, llms-full.txt, mdsel.json and the snapshot."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import nullcontext
from functools import cache, partial
from typing import IO, Any, NamedTuple
from urllib.parse import quote, unquote

from mdsel_ext import limits
from mdsel_ext.excerpts.index import SiteIndex
from mdsel_ext.excerpts.relink import Destination, LabelSuffixes
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.publish.built_page import BuiltPage
from mdsel_ext.publish.built_site import BuiltSite
from mdsel_ext.publish.llms_txt import LlmsEntry, head, llms_txt
from mdsel_ext.publish.output import FULL_NAME, Output
from mdsel_ext.publish.page_markdown import page_markdown
from mdsel_ext.publish.redirects import redirected_pages, redirects_for_snapshot
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.extensions import toc_marker_of
from mdsel_ext.site.layout import Layout, ResolvedLink
from mdsel_ext.site.navigation import NavEntry, title_from_name
from mdsel_ext.site.plugins import enabled
from mdsel_ext.snapshot import writer as snapshot
from mdsel_ext.snapshot.extensions import has_unknown_extensions
from mdsel_ext.snapshot.format import INDEX_FORMAT, INDEX_NAME, LINKS_SUFFIX, PAGE_SUFFIX, PAGES_FOLDER
from mdsel_ext.text.front_matter import header_values
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.titles import title_text
from mdsel_ext.text.urls import percent_encode

# The files that describe the whole site, with the options that turn them on.
_SITE_FILES = {"llms.txt": "llms_txt", FULL_NAME: "llms_full_txt", INDEX_NAME: "index"}
# The label of a link or footnote definition.
_DEFINED_LABEL = re.compile(r"(?m)^[> ]*\[([^\]]+)\]:")
# Called when a page has been published, with its file, its Markdown or "" if that was not written, and a function that
# renders the Markdown again. That function accepts the text to put in front of each URL in the site.
OnPage = Callable[[str, str, Callable[[str], str]], None]


class PublishResult(NamedTuple):
    """The outcome of publishing a site."""

    files: list[str]  # The files that were written or kept, relative to the output folder.
    namespaces: list[str]  # The pages that were published anew.
    warnings: list[str]


def markdown_path(url: str) -> str:
    """Return the path of a page's published Markdown, which is next to the HTML file that its URL leads to."""
    path = unquote(url)
    return f"{path}index.md" if not path or path.endswith("/") else f"{posixpath.splitext(path)[0]}.md"


def html_path(url: str) -> str:
    """Return the path of the HTML file that a page's URL leads to."""
    return markdown_path(url).removesuffix(".md") + ".html"


def inspector_data_path(url: str) -> str:
    """Return the path of the JSON file with the inspector's data for the page at this URL."""
    return markdown_path(url).removesuffix(".md") + ".mdsel.json"


class Publisher:
    """The writer of the published files for the pages in `listed`. `options` are those of the plugin.

    `layout` maps files to URLs. The index is mdsel.json, and a `document` is one page's entry in it. `full_file` is the
    open llms-full.txt, or None if that is turned off. A label is the name in a link or footnote definition.
    """

    def __init__(
        self,
        site: SiteConfig,
        layout: Layout,
        options: Mapping[str, Any],
        listed: list[NavEntry],
        output: Output,
        on_page: OnPage | None = None,
    ) -> None:
        self._site = site
        self._layout = layout.remembering_targets()
        if base_url := options.get("base_url"):
            self._layout.site_url = base_url.rstrip("/") + "/"
        self._options = options
        self._listed = listed
        self._output = output
        self._on_page = on_page
        self._full_file_name = output.prefix + FULL_NAME
        self._index = SiteIndex(limits.max_words(None))
        self._has_other_extensions = has_unknown_extensions(site.extensions or ())
        self._toc_marker = toc_marker_of(site.extensions or {})
        self._kept_labels: set[str] = set()  # The labels that kept pages already define in llms-full.txt.
        self._link_to = cache(self._layout.link_to)
        self._labels = LabelSuffixes(self._kept_labels.__contains__)
        self._markdown_urls: dict[str, str] = {}  # Maps each URL of a published page to the URL of its Markdown.
        for url in (layout.url_of(item.file) for item in listed) if self._wants("markdown") else ():
            spellings = (url, url.rstrip("/"), quote(html_path(url)))
            self._markdown_urls.update(dict.fromkeys(spellings, quote(markdown_path(url))))
        planned = [output.prefix + name for name, option in _SITE_FILES.items() if self._wants(option)]
        planned += map(unquote, self._markdown_urls.values())
        public = {html_path(layout.url_of(item.file)) for item in listed}
        self._built_site = BuiltSite(site, self._layout, output, public, frozenset(planned))

    def _wants(self, name: str) -> bool:
        """Return whether an output option is on. "snapshot" needs "index", and by default follows "markdown"."""
        if name == "snapshot":
            is_asked_for = self._options.get(name)
            return self._wants("index") and (self._wants("markdown") if is_asked_for is None else bool(is_asked_for))
        return self._options.get(name) is not False

    def _write_snapshot(self, page: Page, built_page: BuiltPage | None, title: str) -> dict[str, Any]:
        """Write a page's snapshot files, and return their paths and digests for the index."""
        text = snapshot.page_json(page, self._layout, title, self._has_other_extensions, self._shows_tags(page))
        verdicts = self._built_site.verdicts(page, built_page.html) if built_page else None
        links = self._write_by_digest(LINKS_SUFFIX, snapshot.links_json(page, verdicts))
        return {**self._write_by_digest(PAGE_SUFFIX, text), "links": links}

    def _write_by_digest(self, suffix: str, text: str) -> dict[str, str]:
        """Write a file that is named after its digest, so that no cache can confuse the files of two deployments."""
        data = text.encode("utf-8", "backslashreplace")
        name = digest(data)
        path = f"{PAGES_FOLDER}/{name}{suffix}"
        if self._output.prefix + path not in self._output.written:  # Many pages have no links, and share one file.
            self._output.write(self._output.prefix + path, data)
        return {"path": path, "digest": name}

    def _shows_tags(self, page: Page) -> bool:
        """Return whether the site shows all of a page's tags.

        The `tags` plugin shows them, unless the page or the plugin's options hide some.
        """
        shown = [plugin.shows_tags(options) for plugin, options in enabled(self._site) if plugin.shows_tags]
        return bool(shown) and all(shown) and "tags" not in header_values(page.source.header, "hide")

    def publish(self, pages: Iterator[Page | BuiltPage], kept: Collection[str]) -> PublishResult:
        """Write all the published files, and delete those that are out of date.

        The files in `kept` stay as the previous run published them. `pages` yields the other listed pages, in order.
        They are processed one at a time, so they need not all be in memory.
        """
        output, items = self._output, []
        for file in kept:
            text = output.previous_full_texts.get(self._link(file), "")
            self._kept_labels.update(label.lower() for label in _DEFINED_LABEL.findall(text))
        with output.open(self._full_file_name) if self._wants("llms_full_txt") else nullcontext() as full_file:
            if full_file:
                full_file.write(head(self._site, self._options))
            for listed in self._listed:
                if listed.file in kept:
                    title, link = self._keep_page(listed, full_file)
                else:
                    title, link = self._publish_page(listed, next(pages), full_file)
                items.append(LlmsEntry(listed.file, listed.section, title, link, listed.description))
        if self._wants("markdown"):
            self._write_pointers()
        if self._wants("llms_txt"):
            output.write(f"{output.prefix}llms.txt", llms_txt(self._site, self._options, items, output.warnings))
        if self._wants("index"):
            index = {"format": INDEX_FORMAT, **self._index.data()}
            if name := title_text(self._site.site_name or ""):
                index["site_name"] = name
            if self._wants("snapshot"):
                index["snapshot"] = snapshot.head(self._site, self._layout, output.prefix)
                public = {listed.file for listed in self._listed}
                index["snapshot"].update(redirects_for_snapshot(self._site, self._layout, output.prefix, public))
            index["files"] = dict(sorted(output.written.items()))
            output.write(output.prefix + INDEX_NAME, json.dumps(index, ensure_ascii=False))
        output.finish()
        namespaces = [entry["namespace"] for entry in self._index.documents if entry["file_path"] not in kept]
        return PublishResult(list(output.written), namespaces, output.warnings)

    def _link(self, file: str) -> str:
        """Return the link to a page's Markdown, or to its HTML if no Markdown is published.

        The site-wide files are all in one folder, so the same link works in each of them.
        """
        url = self._layout.url_of(file)
        return self._layout.link_to(self._markdown_urls.get(url, url), self._full_file_name)

    def _publish_page(self, listed: NavEntry, content: Page | BuiltPage, full_file: IO[str] | None) -> tuple[str, str]:
        """Write one page's files, add it to the index and to llms-full.txt, and return its title and link."""
        built_page = content if isinstance(content, BuiltPage) else None
        # What is cached on this copy is freed with it. A running build keeps the page itself until the end.
        page = (content.page if isinstance(content, BuiltPage) else content)._replace()
        url, link = self._layout.url_of(page.file), self._link(page.file)
        title = listed.title or page.title or title_from_name(page.file)
        document = self._index.add(page, page.file)
        document.update(url=self._layout.link_to(url, self._full_file_name), title=title)
        if self._wants("snapshot"):
            document["snapshot"] = self._write_snapshot(page, built_page, title)
        markdown_at = partial(self._markdown, page, built_page.destination if built_page else None, title)
        render = partial(markdown_at, self._markdown_urls.get(url, url), lambda _: "")
        markdown = render() if self._wants("markdown") else ""
        if markdown and self._output.write(markdown_path(url), markdown):
            document["markdown_url"] = link
        elif markdown:  # The Markdown could not be written, so link to the HTML.
            link, markdown = document["url"], ""
        if full_file:
            text = markdown_at(self._full_file_name, partial(self._labels.suffix, page.namespace))
            full_file.write(f"\n<!-- {link} -->\n\n{text}")
        if self._on_page:
            self._on_page(page.file, markdown, render)
        return title, link

    def _write_pointers(self) -> None:
        """Write a short Markdown file at each redirected page's old URL, with a link to the new one."""
        for old, new, fragment in redirected_pages(self._site, self._layout):
            is_in_this_language = old.startswith(self._output.prefix)
            if is_in_this_language and old not in self._markdown_urls and self._built_site.may_redirect(html_path(old)):
                link = new if "://" in new else self._link_to(self._markdown_urls.get(new, new), old)
                link = percent_encode(link + fragment, r"[\s()<>\[\]]")
                self._output.write(markdown_path(old), f"# Moved\n\nThis page has moved to [{link}]({link}).\n")

    def _keep_page(self, listed: NavEntry, full_file: IO[str] | None) -> tuple[str, str]:
        """Carry over what the previous run published for one page, and return its title and link."""
        url, link = self._layout.url_of(listed.file), self._link(listed.file)
        self._output.keep(markdown_path(url))
        self._output.keep(inspector_data_path(url))
        document = self._output.previous_documents.get(listed.file)
        if document:
            stored = document.get("snapshot")
            if stored and not (self._wants("snapshot") and self._output.keep(self._output.prefix + stored["path"])):
                del document["snapshot"]
            elif stored and "links" in stored and not self._output.keep(self._output.prefix + stored["links"]["path"]):
                del stored["links"]
            self._index.documents.append(document)
        if full_file and (text := self._output.previous_full_texts.get(link)):
            full_file.write(f"\n<!-- {link} -->\n\n{text}")
        return listed.title or (document or {}).get("title") or title_from_name(listed.file), link

    def _markdown(
        self,
        page: Page,
        destination: Destination | None,
        title: str,
        at_url: str,
        suffix: Callable[[Definition], str],
        base: str = "",
    ) -> str:
        """Return a page's Markdown, with links for the file at `at_url`.

        `suffix` returns the text to append to a definition's label, which keeps labels unique in llms-full.txt.
        If there is a `base`, each link into the site is that text followed by the target's URL.
        """

        def href_of(target: ResolvedLink) -> str | None:
            """Return the new destination of a link, or None to keep an anchor link within the same file."""
            url = self._markdown_urls.get(target.url) or self._markdown_urls.get(quote(target.url), target.url)
            if url == at_url and target.link.startswith("#"):
                return None
            if base:
                return base + url + target.tail
            # An absolute link is the same in every file, so all files share its place in the cache.
            return self._link_to(url, "" if self._layout.site_url else at_url) + target.tail

        relocate = self._layout.relocator(page.file, href_of)
        return page_markdown(page, title, self._toc_marker, relocate, suffix, destination)
