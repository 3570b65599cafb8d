"""Building a site with Zensical.

Zensical does not run the mdsel plugin, so an extension collects the pages and they are published after the build.
"""

from typing import Any, NamedTuple

from mdsel_ext.extension import MdselExtension
from mdsel_ext.hosts.page import HostPage
from mdsel_ext.hosts.zensical.layout import ZensicalLayout
from mdsel_ext.hosts.zensical.upstream import ZensicalNavItem, build_with_zensical
from mdsel_ext.model.page import Page
from mdsel_ext.publish.built_page import BuiltPage
from mdsel_ext.publish.output import Output
from mdsel_ext.publish.publication import Publication, not_published
from mdsel_ext.publish.publisher import html_path
from mdsel_ext.site.config import EXTENSION_NAMES, SiteConfig, is_mdsel_extension
from mdsel_ext.site.privacy import meta_of, opts_out
from mdsel_ext.sources.files.site_parser import SiteParser


class _Converted(NamedTuple):
    page: Page
    host_page: HostPage  # What Zensical knows about the page, such as its URL.
    parser: SiteParser


# The converted pages, by file. Zensical loads extensions by name and creates one for each page, so this has to be
# global. That is safe because each process builds only once.
_collected: dict[str, _Converted] = {}


class Collector(MdselExtension):
    """The mdsel extension, extended to keep each converted page in `_collected`."""

    def _on_page_converted(self, page: Page, host: HostPage) -> None:
        # A blog post is converted a second time for its excerpt, so keep the longer version.
        if page.file not in _collected or len(page.text) > len(_collected[page.file].page.text):
            files = self._build_files(host)
            _collected[page.file] = _Converted(files.without_tree(page), host, files.parser)


def build(site: SiteConfig, config_file: str, site_dir: str, destination: str) -> list[str]:
    """Build the site into `site_dir`, publish it with a snapshot into `destination`, and return the warnings."""
    plugin_options = {**site.mdsel_options, "index": True, "snapshot": True}
    extensions = site.extensions or {}
    listed_names = [name for name in EXTENSION_NAMES if name in extensions]
    extension_options = {key: value for name in listed_names for key, value in extensions[name].items()}
    extension_options.update(words=site.words, namespace="")
    if not listed_names:
        extension_options["attributes"] = "none"  # Keep the HTML as it would be without mdsel.
    collector = f"{__name__}:{Collector.__name__}"

    def adjust(config: dict[str, Any]) -> None:
        """List the Collector in place of the mdsel extension."""
        others = [item for item in config["markdown_extensions"] if not is_mdsel_extension(item)]
        config["markdown_extensions"] = [*others, collector]
        config["mdx_configs"][collector] = extension_options

    config, nav = build_with_zensical(config_file, site_dir, adjust)
    # Zensical's plugins can change these settings. For example, mike adds the version to `site_url`.
    site = site._replace(site_url=config["site_url"] or None, use_directory_urls=config["use_directory_urls"])
    return _publish(site, plugin_options, nav, Output(site_dir, "", site.copies_file_to, destination))


def _publish(site: SiteConfig, options: dict[str, Any], nav: list[ZensicalNavItem], output: Output) -> list[str]:
    """Publish the collected pages, and return the warnings."""
    urls = {file: converted.host_page.url.removeprefix("./") for file, converted in _collected.items()}
    layout = ZensicalLayout(site, urls)
    warnings: list[str] = []
    built_pages: dict[str, BuiltPage] = {}
    publication = Publication(site, options, lambda file, reason: warnings.append(not_published(file, reason)))
    for file, (page, host_page, parser) in sorted(_collected.items()):
        meta = {**meta_of(site, file, page.source.header), **host_page.meta}
        html = output.folder / html_path(layout.url_of(file))
        if html.is_file() and not opts_out(options, file, meta):  # A private page's HTML need not be read.
            page = page._replace(provenance=page.provenance._replace(layout=layout))
            built_pages[file] = BuiltPage(page, html.read_text("utf-8", "replace"), parser.parse_edited)
            publication.add(file, meta, built_pages[file])
    nav_config = _nav_as_config(nav, {url: file for file, url in urls.items()})
    result = publication.write(nav_config, layout, output, load=lambda files: (built_pages[file] for file in files))
    return warnings + result.warnings


def _nav_as_config(items: list[ZensicalNavItem], files: dict[str, str]) -> list[Any]:
    """Convert Zensical's navigation to the form of a config's `nav`. `files` has each page's file by its URL."""
    nav: list[Any] = []
    for item in items:
        file = None if item.url is None else files.get(item.url.removeprefix("./"))
        link = [{item.title: file}] if file else []
        nav += [{item.title: [*link, *_nav_as_config(item.children, files)]}] if item.children else link
    return nav
