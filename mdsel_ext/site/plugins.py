"""The one table of what mdsel knows about plugins, and about the Markdown extensions that act like plugins.

Other modules test no plugin's name except mdsel's own. They ask for the plugins that have a trait, which is a field of
`Plugin`. A host is the site generator that runs the plugins.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from mdsel_ext.site import plugin_options as read
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.languages import Languages
from mdsel_ext.site.plugin_options import PluginOptions


class Plugin(NamedTuple):
    """The traits of a plugin. The defaults describe one that is not in the table."""

    no_templates: bool = False  # It never evaluates a page as a template, nor rewrites its Markdown freely.
    exportable: bool = False  # `mdsel export` misses nothing by not running it.

    # `traits_by_prefix` finds these for every name that starts with the plugin's, such as `markdown_include.include`.
    adds_files: bool = False  # It adds files that the sources do not show, or gives links another meaning.
    directive: str = ""  # A regex for the lines that it expands outside code, such as `::: package.module`.
    include: str = ""  # A regex for the lines that it expands in code blocks too, such as `{! file.md !}`.
    code_include: str = ""  # A regex for those of its includes that become only code blocks.
    exec_languages: tuple[str, ...] = ()  # It runs the fences in these languages that have the option `exec`.
    only_decorates: bool = False  # As an extension, it needs its host and changes no block or text, so it is skipped.

    imports_modules: bool = False  # As an extension, it imports the modules that a page names.
    documents_objects: bool = False  # As an extension, it expands `::: a.b` into content that may have any id.
    registers_pages: bool = False  # As an extension, it tells the host of each page, so it must see a page only once.
    resolves_references: bool = False  # It turns an undefined `[text][id]` into a link to that id on any page.
    flat_urls: bool = False  # It turns `use_directory_urls` off.
    publishes_markdown: bool = False  # It writes each page's Markdown next to its HTML.
    is_group: bool = False  # Its option `plugins` lists more plugins.
    repeats_in_zensical: bool = False  # Zensical runs each of its instances. Of other plugins, it runs only the last.
    # The default name of the file in which it keeps a folder's navigation. Its option `filename` sets another.
    navigation_file: str = ""
    lists_only_children: bool = False  # Whether such a file can list only the items that are directly in its folder.
    has_include_tags: bool = False  # It expands the tags that `includes.py` describes.
    # Regexes for its options that have paths or patterns, as in `ConfigString.setting` but without `plugins.NAME.`.
    docs_paths: str = ""  # These are relative to the docs folder.
    project_paths: str = ""  # These are relative to the project's folder.
    replaces_nav: bool = False  # It ignores the config's `nav`.
    meta_file_option: str = ""  # The option that names its files of default front matter.

    # These traits depend on the plugin's options, so they are functions from `plugin_options.py`.
    excludes: Callable[[PluginOptions], Callable[[str], bool]] | None = None  # Makes a test for files that it drops.
    moves_page: Callable[[PluginOptions, str], bool] | None = None  # Whether it chooses this file's URL.
    languages: Callable[[PluginOptions], Languages | None] | None = None  # The languages that it builds the site in.
    redirects: Callable[[PluginOptions], Mapping[str, str]] | None = None  # The new address of each old page's file.
    lists_pages: Callable[[PluginOptions, str], bool] | None = None  # Whether it adds a list of pages to this file.
    adds_views: Callable[[PluginOptions, str], bool] | None = None  # Whether it may generate this file for such a list.
    navigation_page: Callable[[PluginOptions], str] | None = None  # The name of the pages that it reads as navigation.
    has_dotted_ids: Callable[[PluginOptions], bool] | None = None  # Whether `::: a.b` makes only ids that start `a.b`.
    adds_url: Callable[[PluginOptions, str], bool] | None = None  # Whether it may generate a page at this path.
    encryption_key: Callable[[PluginOptions, Mapping[str, Any]], str | None] | None = None  # From the front matter.
    shows_tags: Callable[[PluginOptions], bool] | None = None  # Whether the site shows all of a page's tags.
    output_folder: Callable[[Any], str] | None = None  # Given the running plugin, the subfolder that it is building.


_COLONS = r"^[>\s]*(?:#{1,6} *)?::: ?\S"
_CODE_VARIANTS = r"^\s*\{\*\s*\S.*\*\}"  # The `{* file.py *}` of markdown-include-variants.
_TAGS = r"^\s*(?:<!--\s*material/tags|\[TAGS\])"
_EXEC_LANGUAGES = ("bash", "console", "md", "markdown", "py", "python", "pycon", "pyodide", "sh", "tree")
_SECTIONS = r"sections\..+"
_UNKNOWN = Plugin()

PLUGINS: dict[str, Plugin] = {
    "search": Plugin(no_templates=True, exportable=True),
    "mdsel": Plugin(no_templates=True, exportable=True, publishes_markdown=True, docs_paths=_SECTIONS),
    "llmstxt": Plugin(no_templates=True, publishes_markdown=True, docs_paths=_SECTIONS),
    "social": Plugin(
        no_templates=True,
        repeats_in_zensical=True,
        project_paths=r"cards_layout_dir|cards_layout_options\.(logo|background_image)",
    ),
    **dict.fromkeys(("privacy", "optimize", "rss"), Plugin(no_templates=True, repeats_in_zensical=True)),
    **dict.fromkeys(("minify", "section-index", "typeset"), Plugin(no_templates=True)),
    **dict.fromkeys(("glightbox", "mike", "git-committers", "git-authors"), Plugin(no_templates=True)),
    **dict.fromkeys(("git-revision-date", "git-revision-date-localized"), Plugin(no_templates=True)),
    "offline": Plugin(no_templates=True, exportable=True, flat_urls=True),
    "group": Plugin(no_templates=True, exportable=True, is_group=True),
    "meta": Plugin(no_templates=True, exportable=True, meta_file_option="meta_file"),
    "exclude": Plugin(no_templates=True, exportable=True, excludes=read.exclusion_test),
    "encryptcontent": Plugin(no_templates=True, encryption_key=read.encryption_key),
    # Navigation and URLs
    "literate-nav": Plugin(no_templates=True, navigation_page=read.literate_nav_file),
    "awesome-pages": Plugin(no_templates=True, navigation_file=".pages", lists_only_children=True),
    "awesome-nav": Plugin(no_templates=True, navigation_file=".nav.yml", replaces_nav=True),
    "redirects": Plugin(no_templates=True, redirects=read.redirect_maps),
    "blog": Plugin(
        no_templates=True,
        repeats_in_zensical=True,
        moves_page=read.is_blog_post,
        adds_url=read.may_be_blog_url,
        lists_pages=read.is_blog_index,
        adds_views=read.is_in_blog,
        docs_paths="blog_dir|post_dir|authors_file",
    ),
    "i18n": Plugin(
        no_templates=True,
        languages=Languages.from_options,
        output_folder=read.language_folder,
        docs_paths=r"languages\.theme\.(logo|favicon)",
    ),
    "gen-files": Plugin(no_templates=True, adds_files=True, project_paths="scripts"),
    **dict.fromkeys(("api-autonav", "mkdocs-autoapi"), Plugin(no_templates=True, adds_files=True)),
    **dict.fromkeys(("mkapi", "mkdoxy"), Plugin(adds_files=True)),
    **dict.fromkeys(("coverage", "monorepo", "multirepo", "projects", "simple"), Plugin(adds_files=True)),
    **dict.fromkeys(("autolinks", "ezlinks", "roamlinks", "obsidian", "alias", "site-urls"), Plugin(adds_files=True)),
    "autorefs": Plugin(no_templates=True, registers_pages=True, resolves_references=True),
    # Generated content
    "mkdocstrings": Plugin(
        no_templates=True,
        directive=_COLONS,
        imports_modules=True,
        registers_pages=True,
        resolves_references=True,
        has_dotted_ids=read.documents_python,
    ),
    "tags": Plugin(
        no_templates=True,
        repeats_in_zensical=True,
        directive=_TAGS,
        shows_tags=read.has_no_shadow_tags,
        lists_pages=read.is_tag_index,
        docs_paths="tags_file|tags_extra_files",
    ),
    "markdown-exec": Plugin(no_templates=True, exec_languages=_EXEC_LANGUAGES),
    **dict.fromkeys(("mkdocs-click", "mkdocs-typer"), Plugin(directive=_COLONS)),
    "mkdocs_click": Plugin(directive=_COLONS, imports_modules=True),
    "mkautodoc": Plugin(directive=_COLONS, imports_modules=True, documents_objects=True),
    **dict.fromkeys(("mkdocs_typer", "mkdocs_typer2", "markdown_exec"), Plugin(imports_modules=True)),
    "mdx_include": Plugin(include=r"(?<!\\)\{![-+<>]?\s*\S.*?!\}"),
    "markdown_include": Plugin(include=rf"(?<!\\)\{{!\s*\S.*?!\}}|{_CODE_VARIANTS}", code_include=_CODE_VARIANTS),
    "include-markdown": Plugin(include=r"\{%-?\s*include", has_include_tags=True),
    "macros": Plugin(project_paths=r"include_dir|include_yaml(\..+)?"),
    # The extensions that come with Material and Zensical
    **{f"material.extensions.{name}": Plugin(only_decorates=True) for name in ("preview", "glightbox", "autorefs")},
    **{f"zensical.extensions.{name}": Plugin(only_decorates=True) for name in ("glightbox", "autorefs")},
    "zensical.extensions.preview": Plugin(only_decorates=True, registers_pages=True),
    "zensical.extensions.macros": Plugin(registers_pages=True),
}


def traits_of(name: str) -> Plugin:
    """Return the traits of the plugin with exactly this name, or the default traits if it is not in the table."""
    return PLUGINS.get(name, _UNKNOWN)


def traits_by_prefix(names: Iterable[str]) -> list[Plugin]:
    """Return the traits of every plugin in the table whose name is a prefix of one of `names`."""
    return [plugin for name in names for prefix, plugin in PLUGINS.items() if name.startswith(prefix)]


def enabled(site: SiteConfig) -> Iterator[tuple[Plugin, PluginOptions]]:
    """Yield the traits and the options of each plugin that a site enables, once for each time that it is listed."""
    return ((traits_of(name), options) for name, instances in site.plugins.items() for options in instances)


def navigation_files(site: SiteConfig) -> dict[str, Plugin]:
    """Return the site's plugins that keep a folder's navigation in a YAML file, by the name of that file."""
    found = ((plugin, options) for plugin, options in enabled(site) if plugin.navigation_file)
    return {str(options.get("filename", plugin.navigation_file)): plugin for plugin, options in found}


def is_navigation_page(site: SiteConfig, file: str) -> bool:
    """Return whether a plugin reads a page as navigation. Its links may then name folders."""
    names = (plugin.navigation_page(options) for plugin, options in enabled(site) if plugin.navigation_page)
    return file.rpartition("/")[2] in names


def may_be_view(site: SiteConfig, file: str) -> bool:
    """Return whether a plugin may have generated a page to show a list of other pages, such as a blog's archive."""
    is_in_place = any(plugin.adds_views and plugin.adds_views(options, file) for plugin, options in enabled(site))
    return is_in_place and not os.path.isfile(os.path.join(site.docs_dir, file))


def redirects_of(site: SiteConfig) -> dict[str, str]:
    """Return the new file or URL for each old file that a site redirects. Under Zensical, keys may have anchors."""
    maps = (plugin.redirects(options) for plugin, options in enabled(site) if plugin.redirects)
    return {old: new for redirect_map in maps for old, new in redirect_map.items()}


def rewriting_plugins(site: SiteConfig) -> list[str]:
    """Return the names of the site's plugins and extensions that may rewrite any part of a page's Markdown.

    Every unknown plugin is assumed to do so.
    """
    macros = filter(is_macros_extension, site.extensions or ())
    return [*(name for name in site.plugins if not traits_of(name).no_templates), *macros]


def templating_plugins(site: SiteConfig) -> list[str]:
    """Return the names of the site's plugins, extensions and hooks that may evaluate Jinja templates in its pages."""
    return [*rewriting_plugins(site), *site.hooks]


def macros_options(site: SiteConfig) -> PluginOptions | None:
    """Return the options of mkdocs-macros or of Zensical's replacement for it, or None if the site has neither."""
    extensions = (options for name, options in (site.extensions or {}).items() if is_macros_extension(name))
    return next(iter([*extensions, *site.plugins.get("macros", ())]), None)


def is_macros_extension(name: str) -> bool:
    """Return whether a Markdown extension evaluates templates, as Zensical's replacement for mkdocs-macros does."""
    return name.endswith(".macros")
