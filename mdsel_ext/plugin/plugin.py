"""The MkDocs plugin, which collects the pages that the build converts and then publishes them."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from mkdocs.config import config_options as options
from mkdocs.config.base import BaseConfigOption, Config, ValidationError
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import File, Files, InclusionLevel

from mdsel_ext.errors import MdselError
from mdsel_ext.extension import ATTRIBUTE_MODES, MdselExtension
from mdsel_ext.hosts.build_files import BuildFiles
from mdsel_ext.hosts.mkdocs.conversion_order import ConversionOrder
from mdsel_ext.hosts.mkdocs.upstream import mark_modified, skip_later_events
from mdsel_ext.hosts.page import HostPage
from mdsel_ext.plugin import assets
from mdsel_ext.plugin.anchor_redirects import AnchorRedirects
from mdsel_ext.plugin.publishing import log, publish
from mdsel_ext.plugin.templates import TemplateFunctions
from mdsel_ext.publish.output import Output
from mdsel_ext.site.config import EXTENSION_NAMES, LISTED_TWICE, check_sections, is_mdsel_extension
from mdsel_ext.site.plugins import traits_of
from mdsel_ext.text.words import MODES

if TYPE_CHECKING:
    from jinja2 import Environment
    from mkdocs.config.defaults import MkDocsConfig
    from mkdocs.structure.nav import Navigation
    from mkdocs.structure.pages import Page as MkDocsPage

_OUTPUT_OPTIONS = ("index", "markdown", "snapshot", "llms_txt", "llms_full_txt", "inspector", "copy_button")


class _SectionsOption(BaseConfigOption[dict[str, list[Any]] | None]):
    """The `sections` option, which maps each llms.txt heading to a list of patterns."""

    def run_validation(self, value: Any) -> Any:
        try:
            check_sections(value)
        except ValueError as error:
            raise ValidationError(str(error)) from None
        return value


class MdselConfig(Config):  # type: ignore[no-untyped-call]
    """The plugin's options. They are documented in docs/reference/sites.md."""

    index = options.Type(bool, default=True)
    markdown = options.Type(bool, default=True)
    snapshot = options.Optional(options.Type(bool))
    llms_txt = options.Type(bool, default=True)
    llms_full_txt = options.Type(bool, default=True)
    exclude = options.ListOfItems(options.Type(str), default=[])
    description = options.Optional(options.Type(str))
    preamble = options.Optional(options.Type(str))
    sections = _SectionsOption()
    base_url = options.Optional(options.URL(is_dir=True))
    anchor_redirects = options.Type(dict, default={})
    redirects_only = options.Type(bool, default=False)
    inspector = options.Optional(options.Type(bool))
    copy_button = options.Type(bool, default=False)
    attributes = options.Optional(options.Choice(ATTRIBUTE_MODES))
    words = options.Optional(options.Choice(MODES))


class _PluginExtension(MdselExtension):
    """The Markdown extension that the plugin installs. It records pages in the plugin's BuildFiles."""

    build: BuildFiles | None = None

    def _build_files(self, host: HostPage) -> BuildFiles:
        return self.build or super()._build_files(host)


class MdselPlugin(BasePlugin[MdselConfig]):  # type: ignore[no-untyped-call]
    """The `mdsel` plugin for MkDocs and ProperDocs."""

    _serving = False
    _dirty = False  # True under `--dirty`, with which MkDocs skips the pages whose files have not changed.
    _warn: Callable[[str], None] = log.warning  # This receives the warning for each file that was not written.
    _destination = ""  # The folder for the published files, if `mdsel build` wants them apart from the site.
    _anchor_redirects: AnchorRedirects | None = None

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving, self._dirty = command == "serve", dirty

    @property
    def _has_inspector(self) -> bool:
        """Whether the inspector is on. By default it is on only under `mkdocs serve`."""
        return self._serving if self.config.inspector is None else self.config.inspector

    @property
    def _features(self) -> list[str]:
        """The names of the enabled browser features."""
        wanted = {"inspector": self._has_inspector, "copy-page": self.config.copy_button}
        return [feature for feature, is_wanted in wanted.items() if is_wanted]

    def on_config(self, config: MkDocsConfig) -> None:
        """Install the Markdown extension in place of any that the config lists, and link the browser assets."""
        if self.config.redirects_only and not self._destination:  # `mdsel build` is a request to publish.
            self.config.update(dict.fromkeys(_OUTPUT_OPTIONS, False))
        # A Material group loads another copy of its plugins for each language of the i18n plugin.
        if (first := instances_in(config)[0]) is not self:
            if dict(first.config) != dict(self.config):
                raise PluginError(f"mdsel: {LISTED_TWICE}")
            skip_later_events(config, self)
            return
        # The i18n plugin runs this again for each language, on the same config, so it must be safe to repeat.
        extensions: list[Any] = config.markdown_extensions
        settings = {key: value for name in EXTENSION_NAMES for key, value in config.mdx_configs.get(name, {}).items()}
        overrides = {name: self.config[name] for name in ("attributes", "words") if self.config[name]}
        self._extension = _PluginExtension(**{**settings, **overrides, "namespace": ""})
        extensions[:] = [*(item for item in extensions if not is_mdsel_extension(item)), self._extension]
        self._extension._annotates_pins = self._has_inspector
        if self.config.copy_button and not self.config.markdown:
            message = "The plugin's option `copy_button` needs each page's Markdown, but `markdown` is false."
            raise PluginError(f"mdsel: {message} Set `markdown` to true, or remove `copy_button`.")
        for feature in self._features:
            if assets.path_of(feature, "js") not in config.extra_javascript:
                config.extra_javascript.append(assets.path_of(feature, "js"))
                config.extra_css.append(assets.path_of(feature, "css"))

    # This runs after i18n (-100), which reads the source path of every file. A generated file has none.
    @event_priority(-1000)
    def on_files(self, files: Files, *, config: MkDocsConfig) -> None:
        """Add the scripts and style sheets to the site, unless it has its own files at those paths."""
        for feature in self._features:
            for name, content in assets.contents(feature).items():
                # The i18n plugin may leave the site's own file out of all but the default language's build.
                if name not in files.src_uris and not os.path.isfile(os.path.join(config.docs_dir, name)):
                    files.append(File.generated(config, name, content=content))

    # This must run after all other plugins, because ConversionOrder intercepts the next request for the pages.
    @event_priority(-1000)
    def on_nav(self, nav: Navigation, *, config: MkDocsConfig, files: Files) -> None:
        """Set up the state of this build: its output, its conversion order and its file provider."""
        self._nav, self._files = nav, files
        # These are the files that MkDocs itself writes, which are all but the excluded files and the drafts.
        site_files = {file.dest_uri for file in files if file.inclusion.value > InclusionLevel.DRAFT.value}
        self._output = Output(config.site_dir, _language_folder(config), site_files.__contains__, self._destination)
        for file in files.documentation_pages() if self._dirty else ():
            # A skipped page keeps its published files. A page without any must be converted to learn if it is public.
            if file.src_uri not in self._output.previous_documents:
                mark_modified(file)
        order = ConversionOrder(config, files, self._dirty)
        self._build = self._extension.build = BuildFiles(config, files, self._extension.getConfig("words"), order)

    def on_env(self, env: Environment, *, config: MkDocsConfig, files: Files) -> None:
        """Register the template functions."""
        funcs = TemplateFunctions(self._build, files)
        env.globals.update(mdsel_excerpt=funcs.excerpt, mdsel_words=funcs.words, mdsel_abstract=funcs.abstract)

    @event_priority(1000)
    def _before_post_page(self, output: str, **_: Any) -> None:
        self._themed_html = output

    @event_priority(-1000)
    def _after_post_page(self, output: str, *, page: MkDocsPage, config: MkDocsConfig) -> None:
        """Note the pages to whose content a plugin or hook has added something after the theme was applied."""
        if output != self._themed_html and page.content and page.content in output:
            from mdsel_ext.publish.built_html import around_content

            if around_content(output, page.content) != around_content(self._themed_html, page.content):
                self._build.extended_late.add(page.file.src_uri)

    on_post_page = CombinedEvent(_before_post_page, _after_post_page)

    # This runs after the plugins that may write the same files, and before i18n (-100) builds the next language.
    @event_priority(-90)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        """Write the published files and the anchor redirects into the finished site."""
        try:
            warnings = publish(self._build, self._files, self._nav, self.config, self._output, self._has_inspector)
        except MdselError as error:
            raise PluginError(str(error)) from error
        finally:
            self._build.converted.clear()  # The plugin outlives the build under `mkdocs serve`.
        for warning in warnings:
            self._warn(warning)
        if not (self._anchor_redirects and self._output.prefix):  # The builds of a site's languages share one.
            self._anchor_redirects = AnchorRedirects(self.config.anchor_redirects)
        for warning in self._anchor_redirects.write(self._build.build_layout, config.site_dir):
            log.warning(warning)


def instances_in(config: MkDocsConfig) -> list[MdselPlugin]:
    """Return the instances of the plugin that a config has loaded."""
    return [plugin for plugin in config.plugins.values() if isinstance(plugin, MdselPlugin)]


def _language_folder(config: MkDocsConfig) -> str:
    """Return the subfolder of the site that this build writes: `fr/` for one language of several, or usually ""."""
    finders = ((traits_of(name).output_folder, plugin) for name, plugin in config.plugins.items())
    return "".join(find(plugin) for find, plugin in finders if find)
