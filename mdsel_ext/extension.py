"""The Python-Markdown extension."""

from __future__ import annotations

import copy
import logging
import os
from collections.abc import Callable
from typing import Any, cast

from markdown import Markdown
from markdown.extensions import Extension

from mdsel_ext.api.document import Document
from mdsel_ext.embeds.lines import MARK
from mdsel_ext.errors import MdselError, check_choice
from mdsel_ext.hosts.identity import Host, host_of
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.recorder import Conversion, Recorder, split_header
from mdsel_ext.selectors.lookup import moved_notice
from mdsel_ext.sources.files.site_parser import Shelf
from mdsel_ext.sources.site_config import Site
from mdsel_ext.text.urls import namespace_of
from mdsel_ext.text.words import MODES, normal_form

ATTRIBUTE_MODES = ("all", "headings", "none")


class MdselExtension(Extension):
    def __init__(self, **options: Any) -> None:
        self.config = {
            "namespace": ["", "The page's namespace: by default its path under a host such as MkDocs, else 'doc'."],
            "attributes": ["all", "Which elements get data-mdsel attributes: all, headings or none."],
            "words": ["cjk", "How words are counted: cjk, or whitespace."],
            "docs_dir": ["", "The folder in which embeds look for pages: by default the host's, else the current one."],
        }
        super().__init__(**{name: value for name, value in options.items() if value is not None})
        check_choice("attributes", self.getConfig("attributes"), ATTRIBUTE_MODES)
        check_choice("words", self.getConfig("words"), MODES)
        # For the plugin: it is told of each page that the build converts.
        self.on_page: Callable[[Page], None] | None = None

    def extendMarkdown(self, md: Markdown) -> None:
        if not hasattr(md, "mdsel"):
            md.registerExtension(cast(Extension, _Binding(self, md)))


def makeExtension(**options: Any) -> MdselExtension:
    return MdselExtension(**options)


# A host makes a Markdown instance for each page, but all pages of a build share its config.
_latest_shelf: tuple[object, Shelf] | None = None


def shelf_of(host: Host, words: str) -> Shelf:
    global _latest_shelf
    if _latest_shelf is None or _latest_shelf[0] is not host.config:
        _latest_shelf = host.config, Shelf(host.site(), words=words, build=host.build)
    return _latest_shelf[1]


class _Binding:
    """The extension's part in one Markdown instance. An extension object may serve many."""

    def __init__(self, extension: MdselExtension, md: Markdown) -> None:
        self._extension = extension
        self._md = md
        self._recorder = Recorder(md)
        self._shelf: Shelf | None = None
        # No processor runs on a blank page, so nothing else would see its conversion.
        self._convert, md.convert = md.convert, self.convert  # type: ignore[method-assign]
        self.reset()

    def reset(self) -> None:
        vars(self._md)["mdsel"] = None

    def convert(self, source: str) -> str:
        md, recorder, options = self._md, self._recorder, self._extension.getConfigs()
        outer, recorder.conversion = recorder.conversion, None
        # A docstring, or a part of a page that some extension converts by itself, is no page.
        if outer or "mkdocstrings_headings" in md.treeprocessors:
            try:
                return self._convert(source)
            finally:
                recorder.conversion = outer

        self.reset()
        host = host_of(md)
        page = Page(
            normal_form(options["namespace"]) or (namespace_of(host.file) if host else "doc"),
            options["words"],
            md.tab_length,
        )
        body = source
        if host:
            page.file, page.layout = host.file, host.site().layout
            page.header, body = split_header(host.read_file() or source, source)
        is_own = not (host and host.is_excerpt)
        recorder.conversion = Conversion(page, body, options["attributes"] if is_own else "none", self._expand)
        try:
            html = self._convert(source)
        finally:
            recorder.conversion = None
        if not page.blocks:
            recorder.finish_blank(page)
        vars(md)["mdsel"] = Document(page)
        if is_own:
            _report(page, host)
            if self._extension.on_page:
                self._extension.on_page(page)
        return html

    def _expand(self, page: Page) -> None:
        if not any(MARK in line for line in page.source):
            return
        host, docs_dir = host_of(self._md), os.fspath(self._extension.getConfig("docs_dir"))
        if host and not docs_dir:
            self._shelf = shelf_of(host, page.words)
        elif self._shelf is None:
            site = host.site(docs_dir) if host else Site(os.path.abspath(docs_dir))
            self._shelf = Shelf(site, words=page.words, build=host.build if host else self._clone)
        self._shelf.expand(page)

    def _clone(self) -> Markdown:
        """An instance with the same extensions, of which a plain instance keeps no list."""
        try:
            twin = copy.deepcopy(self._md, {id(self): _Absent(), id(self._recorder): _Absent()})
        except (TypeError, copy.Error) as error:
            raise MdselError(
                "CONVERSION_FAILED", f"An extension in use cannot be copied for embeds: {error}."
            ) from error
        del vars(twin)["convert"]
        return twin


class _Absent:
    """Stands in for this extension in a clone."""


def _report(page: Page, host: Host | None) -> None:
    """`--strict` counts only the warnings of the host's own loggers."""
    log = logging.getLogger(f"{host.name}.plugins.mdsel" if host else "MARKDOWN.mdsel")
    for embed in page.embeds:
        if embed.error:
            log.warning("%s", MdselError(**embed.error))
        elif embed.moved_to:
            notice = moved_notice(embed.selector, embed.moved_to)
            log.info("%s:%s: %s `mdsel check --update` rewrites it.", page.file, embed.line, notice)
    for warning in page.warnings:
        log.info("%s", warning)
