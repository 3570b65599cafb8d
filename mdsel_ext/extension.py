"""The Python-Markdown extension, which records each conversion and exposes the result as `md.mdsel`.

A "host" is a site generator that runs the conversion: MkDocs, ProperDocs or Zensical. A variable `host` describes the
page that one is converting, and is None otherwise. A "namespace" is a page's name in selectors, as in `install::#pip`.
An "embed" is a line that includes a block from another page by its selector.
"""

import copy
import logging
import os
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Unpack

from markdown import Markdown
from markdown.extensions import Extension

from mdsel_ext import upstream
from mdsel_ext.api.document import Document
from mdsel_ext.api.types import ExtensionOptions
from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.embeds.lines import EMBED_MARKER
from mdsel_ext.errors import MdselError, check_choice
from mdsel_ext.files import with_line_feeds
from mdsel_ext.hosts.build_files import BuildFiles
from mdsel_ext.hosts.config import markdown_like, site_of
from mdsel_ext.hosts.page import HostPage, host_page, is_for_a_docstring, is_inside_a_build, written_source
from mdsel_ext.model.page import Conversion, Page
from mdsel_ext.model.source import Source
from mdsel_ext.parsing.recorder import REWRITTEN_LINES_SUFFIX, Recorder, Recording
from mdsel_ext.selectors.lookup import moved_notice
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.extensions import is_known_processor
from mdsel_ext.sources.files.provider import FileProvider
from mdsel_ext.sources.files.site_parser import SiteParser
from mdsel_ext.text.urls import namespace_of
from mdsel_ext.text.words import MODES, normal_form

ATTRIBUTE_MODES = ("all", "headings", "none")


# `is_converting` is set while this thread converts a page, so that nested conversions can be recognised.
_thread = threading.local()


class MdselExtension(Extension):
    """The extension that adds selector and word count attributes, expands embeds, and sets `md.mdsel`.

    After each conversion, `md.mdsel` is the Document of the converted page.
    """

    _annotates_pins = False  # The plugin sets this when its inspector needs the pins in the HTML.

    def __init__(self, **options: Unpack[ExtensionOptions]) -> None:
        self.config = {
            "namespace": ["", "The page's name in selectors. Default: its path under MkDocs or Zensical, else 'doc'."],
            "attributes": ["all", "Which elements get data-mdsel attributes: all, headings or none."],
            "words": ["cjk", "How words are counted: cjk or whitespace."],
            "docs_dir": ["", "Where embeds look for pages. Default: the site's docs folder, else the current folder."],
        }
        super().__init__(**{name: value for name, value in options.items() if value is not None})
        check_choice("attributes", self.getConfig("attributes"), ATTRIBUTE_MODES)
        check_choice("words", self.getConfig("words"), MODES)

    def extendMarkdown(self, md: Markdown) -> None:
        """Attach the extension to a Markdown instance, unless that instance already has it."""
        if not hasattr(md, "mdsel"):
            options = {**self.getConfigs(), "pins": self._annotates_pins}
            md.registerExtension(_Binding(md, self, options))

    def _build_files(self, host: HostPage) -> BuildFiles:
        """Return the files of the build that is converting this page."""
        return _shared_build(host, self.getConfig("words"))

    def _on_page_converted(self, page: Page, host: HostPage) -> None:
        """Receive each page that a host has converted. Subclasses override this to collect the pages."""


def makeExtension(**options: Unpack[ExtensionOptions]) -> MdselExtension:
    """Create the Python-Markdown extension, which annotates each block, expands embeds and sets `md.mdsel`.

    Args:
        namespace: The page's name in selectors. The default is its path in a site that is being built, or else "doc".
        attributes: Which elements get `data-mdsel` attributes: "all" (the default), "headings" or "none".
        words: How to count words: "cjk" (the default) or "whitespace". See `count_words`.
        docs_dir: The folder in which embeds look for pages. The default is the docs folder of a site that is being
            built, or else the current folder.

    Raises:
        MdselError: `attributes` or `words` is not one of its choices.
        KeyError: An option is unknown.
    """
    return MdselExtension(**options)


class _Binding(Extension):
    """The extension's state for one Markdown instance. One extension object may serve many instances."""

    def __init__(self, md: Markdown, extension: MdselExtension, options: dict[str, Any]) -> None:
        super().__init__()
        self._md = md
        self._extension = extension
        self._options = options
        self._recorder = Recorder(md)
        self._recorder.on_lines(self._expand_embeds, "mdsel_embeds", upstream.EMBEDS)
        self._parser: SiteParser | None = None
        upstream.wrap_convert(md, self._convert)
        self.reset()

    def extendMarkdown(self, md: Markdown) -> None:
        """Do nothing. This is called only when another extension copies `md.registeredExtensions` to a new instance.

        Such an instance converts fragments of the page, which must not be recorded.
        """

    def reset(self) -> None:
        self._md.mdsel = None  # type: ignore[attr-defined]

    def _convert(self, convert: Callable[[str], str], text: str) -> str:
        """Run the original `md.convert` while recording it, and set `md.mdsel` to the resulting Document."""
        host = host_page(self._md)
        # Do not record a docstring, or a fragment that another extension converts in the middle of a page.
        if getattr(_thread, "is_converting", False) or is_for_a_docstring(self._md):
            with self._recorder.recording(None):
                return convert(text)

        self.reset()
        is_page = self._is_page(host)
        attributes = self._options["attributes"] if is_page else "none"
        source = self._source(host, text)
        recording = Recording(source, self._options["words"], attributes, with_pins=self._options["pins"])
        _thread.is_converting = True
        try:
            with self._recorder.recording(recording):
                html = convert(text)
        finally:
            _thread.is_converting = False
        page = self._recorder.page_of(recording)
        if host:
            build = self._extension._build_files(host)
            is_as_recorded = all(map(is_known_processor, (*self._md.treeprocessors, *self._md.postprocessors)))
            facts = page.provenance._replace(layout=build.build_layout, conversion=Conversion(html, is_as_recorded))
            page = page._replace(provenance=facts)
            if is_page and host.files is not None:  # Zensical has no list of files.
                build.keep(page)  # Later pages can embed from it without parsing it again.
            if is_page:
                self._extension._on_page_converted(page, host)
            page = build.without_tree(page)  # The host discards its instance, so free what only the tree needs now.
        self._md.mdsel = Document(page)  # type: ignore[attr-defined]
        if is_page:
            _log_problems(page, host)
        return html

    def _is_page(self, host: HostPage | None) -> bool:
        """Return whether the text is a page, and not a blog post's preview or a fragment that a hook converts.

        Those still get their embeds and `md.mdsel`, but no attributes, and their problems are not logged.
        """
        if host:
            return not host.is_blog_excerpt
        return bool(self._options["namespace"]) or not is_inside_a_build()

    def _source(self, host: HostPage | None, text: str) -> Source:
        """Return the Source for the text being converted. Under a host, that is the page's file as written."""
        namespace = normal_form(self._options["namespace"])
        if host:
            return written_source(host, namespace or namespace_of(host.file), text)
        namespace = namespace or "doc"
        return Source.of_text(namespace, f"{namespace}.md", "", with_line_feeds(text))

    def _expand_embeds(self, recording: Recording, lines: list[str]) -> list[str]:
        """Return the page's lines with its embeds expanded, and update the recording's source to match."""
        if not any(EMBED_MARKER in line for line in lines):
            return lines
        parser = self._site_parser()
        recording.source = parser.expand_embeds(recording.source, Dependencies(parser.watch))
        return [*recording.meta_lines, *recording.source.lines]  # The `meta` extension still needs its lines.

    def _site_parser(self) -> SiteParser:
        """Return the parser for the pages that embeds refer to.

        A host's pages share their build's parser. Without a host, or with `docs_dir`, this instance has its own, which
        is replaced when a file that it read has changed.
        """
        host, docs_dir, words = host_page(self._md), os.fspath(self._options["docs_dir"]), self._options["words"]
        if host and not docs_dir:
            # Zensical reuses its config object, so only a changed file reveals that a new build has started.
            if host.files is None and self._extension._build_files(host).watch.has_changed():
                _forget_build()
            return self._extension._build_files(host).parser
        if self._parser is None or self._parser.watch.has_changed():
            site = site_of(host.config, docs_dir) if host else SiteConfig.of_folder(os.path.abspath(docs_dir))
            make_markdown = partial(markdown_like, host.config) if host else self._clone
            self._parser = SiteParser(FileProvider(site, InputWatch(), can_trust=False), words, make_markdown)
        return self._parser

    def _clone(self, file: str) -> Markdown:
        """Return a new Markdown instance with the same extensions, for parsing an embedded page.

        A Markdown instance keeps no list of its extensions, so it has to be deep-copied. The copy suits any `file`.
        """
        try:
            with self._recorder.recording(None):
                # The copy gets idle stand-ins for this binding and its recorder, through `deepcopy`'s memo.
                stand_ins = {id(self): Extension(), id(self._recorder): Recorder(Markdown())}
                clone = copy.deepcopy(self._md, stand_ins)
        except (TypeError, copy.Error) as error:
            message = (
                f"Cannot expand embeds, because one of the Markdown extensions cannot be copied ({error}). "
                "Remove that extension, or give it a `__deepcopy__` method."
            )
            raise MdselError("CONVERSION_FAILED", message) from error
        clone.preprocessors.deregister("mdsel_embeds")
        upstream.unwrap_convert(clone)
        return clone


class _Build(NamedTuple):
    """A build's BuildFiles, with the host's objects that identify the build.

    Without the plugin, no mdsel object lasts from one page to the next. But all pages of a build share these objects.
    """

    host_config: object
    host_files: object
    files: BuildFiles


_latest_build: _Build | None = None


def _shared_build(host: HostPage, words: str) -> BuildFiles:
    """Return the BuildFiles that all pages of the current build share, creating it on first use."""
    global _latest_build
    build = _latest_build
    if build is None or build.host_config is not host.config or build.host_files is not host.files:
        build = _latest_build = _Build(host.config, host.files, BuildFiles(host.config, host.files, words))
    return build.files


def _forget_build() -> None:
    global _latest_build
    _latest_build = None


def _log_problems(page: Page, host: HostPage | None) -> None:
    """Log the page's broken embeds, moved embeds and parse warnings.

    Under a host this uses a child of the host's logger, because `--strict` counts only those warnings.
    """
    log = logging.getLogger(f"{host.host}.plugins.mdsel" if host else "MARKDOWN.mdsel")
    for embed in page.source.embeds:
        if embed.error:
            log.warning("%s", MdselError(**embed.error))
        elif embed.moved_to:
            notice = moved_notice(embed.selector, embed.moved_to)
            log.info("%s:%s: %s Run `mdsel check --update` to fix the embed.", page.file, embed.line, notice)
    for warning in page.parse_warnings():
        # Lost line numbers are only a debug message: plugins cause them on many pages, and readers are not affected.
        log.log(logging.DEBUG if warning.endswith(REWRITTEN_LINES_SUFFIX) else logging.INFO, "%s", warning)
