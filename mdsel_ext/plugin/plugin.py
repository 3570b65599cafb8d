"""The MkDocs plugin. It collects the Pages of the build's own conversions, and publishes them."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mkdocs.config import config_options as options
from mkdocs.config.base import Config
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel

from mdsel_ext.dependencies import Watch
from mdsel_ext.embeds.lines import MARK
from mdsel_ext.errors import MdselError
from mdsel_ext.extension import ATTRIBUTE_MODES, MdselExtension, RunningBuild
from mdsel_ext.hosts.identity import markdown_like, site_of
from mdsel_ext.model.page import Page
from mdsel_ext.plugin.templates import TemplateFunctions
from mdsel_ext.publish.built import with_built_content
from mdsel_ext.publish.navigation import listing
from mdsel_ext.publish.output import Output
from mdsel_ext.publish.publisher import Publisher, markdown_path, privacy_test
from mdsel_ext.sources.files.site_parser import SiteParser
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.sources.site_config import OWN_NAMES, is_own_extension
from mdsel_ext.text.front_matter import read_header
from mdsel_ext.text.urls import Layout, namespace_of
from mdsel_ext.text.words import MODES

if TYPE_CHECKING:
    from jinja2 import Environment
    from mkdocs.config.defaults import MkDocsConfig
    from mkdocs.structure.nav import Navigation

log = get_plugin_logger("mdsel")
_SCRIPT, _STYLE = "assets/mdsel/inspector.js", "assets/mdsel/inspector.css"


class MdselConfig(Config):  # type: ignore[no-untyped-call]
    enabled = options.Type(bool, default=True)
    index = options.Type(bool, default=True)
    markdown = options.Type(bool, default=True)
    llms_txt = options.Type(bool, default=True)
    llms_full_txt = options.Type(bool, default=True)
    exclude = options.ListOfItems(options.Type(str), default=[])
    description = options.Optional(options.Type(str))
    inspector = options.Optional(options.Type(bool))
    attributes = options.Optional(options.Choice(ATTRIBUTE_MODES))
    words = options.Optional(options.Choice(MODES))


class _BuildLayout(Layout):
    """Plugins move pages, so the build's own files are asked."""

    def __init__(self, config: MkDocsConfig, files: Files) -> None:
        super().__init__(config.docs_dir, config.site_url, config.use_directory_urls)
        self._files = files

    def has(self, file: str) -> bool:
        return self._files.get_file_from_path(file) is not None

    def url_of(self, file: str) -> str:
        found = self._files.src_uris.get(file) or self._files.get_file_from_path(file)
        return super().url_of(file) if found is None else "" if found.url in (".", "./") else found.url


class _PluginsExtension(MdselExtension):
    def __init__(self, build: RunningBuild, **options: Any) -> None:
        super().__init__(**options)
        self._build = build

    def _running_build(self) -> RunningBuild:
        return self._build


class MdselPlugin(BasePlugin[MdselConfig]):  # type: ignore[no-untyped-call]
    _serving = False
    _dirty = False

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving, self._dirty = command == "serve", dirty

    @property
    def _inspects(self) -> bool:
        return self._serving if self.config.inspector is None else self.config.inspector

    def on_config(self, config: MkDocsConfig) -> None:
        # This runs again for each language under i18n, on the same config.
        listed: list[Any] = config.markdown_extensions
        written = {key: value for name in OWN_NAMES for key, value in config.mdx_configs.get(name, {}).items()}
        given = {name: self.config[name] for name in ("attributes", "words") if self.config[name]}
        extension = _PluginsExtension(self, **{**written, **given, "namespace": ""})
        listed[:] = [*(item for item in listed if not is_own_extension(item)), extension]
        build = partial(markdown_like, config)
        self.parser = SiteParser(site_of(config), Watch(), words=extension.getConfig("words"), build=build)
        self._pages: dict[str, Page | None] = {}
        self._started = time.time()
        if self._inspects and _SCRIPT not in config.extra_javascript:
            config.extra_javascript.append(_SCRIPT)
            config.extra_css.append(_STYLE)

    def on_files(self, files: Files, *, config: MkDocsConfig) -> None:
        for name in (_SCRIPT, _STYLE) if self._inspects else ():
            if name not in files.src_uris:
                content = Path(__file__).with_name("assets").joinpath(os.path.basename(name)).read_text("utf-8")
                files.append(File.generated(config, name, content=content))

    @event_priority(-200)
    def on_nav(self, nav: Navigation, *, config: MkDocsConfig, files: Files) -> None:
        self._nav, self._files, self._layout = nav, files, _BuildLayout(config, files)
        for file in files.documentation_pages() if self._dirty else ():
            # What a page embeds can change while its own file does not.
            if MARK.encode() in file.content_bytes:
                vars(file)["is_modified"] = lambda: True

    def on_env(self, env: Environment, *, config: MkDocsConfig, files: Files) -> None:
        names = [file.src_uri for file in files.documentation_pages()]
        functions = TemplateFunctions(names, self._layout, self._page, self.parser.parse_source, log)
        env.globals.update(
            mdsel_excerpt=functions.excerpt, mdsel_words=functions.words, mdsel_abstract=functions.abstract
        )

    # After the plugins that may write the same files, and before i18n (-100) builds the next language.
    @event_priority(-90)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        is_private = privacy_test(self.config)
        pages = {}
        for file in self._files.documentation_pages():
            page = self._page(file.src_uri)
            if page and not is_private(page.file, getattr(file.page, "meta", None) or read_header(page.source.header)):
                pages[page.file] = page
        listed = listing(_as_written(self._nav.items), pages)
        provided = {file.dest_uri for file in self._files if file.inclusion.value > InclusionLevel.DRAFT.value}
        output = Output(
            config.site_dir,
            _language_folder(config),
            provided.__contains__,
            lambda path: path.stat().st_mtime < self._started,
        )
        try:
            for page in pages.values() if self._inspects else ():
                name = markdown_path(self._layout.url_of(page.file)).removesuffix(".md") + ".mdsel.json"
                output.write(name, _for_inspector(page))
            published = Publisher(self._layout, config, self.config, listed).publish(
                (pages[item.file] for item in listed), output
            )
        except MdselError as error:
            raise PluginError(str(error)) from error
        for warning in published.warnings:
            log.warning(warning)

    def keep(self, page: Page) -> None:
        # The live tree holds its whole Markdown instance, so it is let go unless it cannot be made again.
        if not page.before_generation:
            page = page._replace(provenance=page.provenance._replace(render=self.parser.render))
        self._pages[page.file] = page

    def _page(self, name: str) -> Page | None:
        """A `--dirty` build does not convert an unchanged page, so that is parsed here."""
        file = self._files.src_uris.get(name)
        if name not in self._pages and file:
            entry = Entry(namespace_of(name), file.abs_src_path or "", name, name, self.parser.site, file.content_bytes)

            def parse(built_page: str | None = None) -> Page:
                return self.parser.parse(entry, built_page)[0]

            try:
                self._pages[name] = with_built_content(parse(), self._layout.url_of(name), file.dest_dir, parse)
            except MdselError as error:
                self._pages[name] = None
                log.warning(f"{error} The page is not published.")
        return self._pages.get(name)


def _as_written(items: Iterable[Any]) -> list[Any]:
    """The navigation, in the form that a config gives it."""
    written: list[Any] = []
    for item in items:
        if item.children is not None:
            written.append({item.title: _as_written(item.children)})
        elif item.is_page:
            # A page's `title` falls back on its content. Only one that the navigation gave is set on it.
            written.append({vars(item).get("title"): item.file.src_uri})
    return written


def _language_folder(config: MkDocsConfig) -> str:
    i18n: Any = config.plugins.get("i18n")
    language = getattr(i18n, "current_language", None)
    return f"{language}/" if language and language != i18n.default_language else ""


def _for_inspector(page: Page) -> str:
    document = page.blocks[0]
    prefix = page.selector_of(document).removesuffix(document.path)
    return json.dumps(
        {"prefix": prefix, "markdown": {block.path: page.markdown_of(block) for block in page.blocks[1:]}}
    )
