"""A build by Zensical. It runs no plugin of ours, so the extension collects the pages, and they are published after."""

from pathlib import Path
from typing import Any

from mdsel_ext.dependencies import Dependencies, Watch
from mdsel_ext.extension import MdselExtension
from mdsel_ext.hosts.page import HostPage
from mdsel_ext.hosts.zensical.layout import ZensicalLayout
from mdsel_ext.hosts.zensical.upstream import build_with_zensical
from mdsel_ext.model.page import Page
from mdsel_ext.publish.built_html import contents_of
from mdsel_ext.publish.built_page import BuiltPage
from mdsel_ext.publish.output import Output
from mdsel_ext.publish.publisher import Publisher, markdown_path
from mdsel_ext.site.config import OWN_NAMES, SiteConfig, is_own_extension
from mdsel_ext.site.navigation import listing
from mdsel_ext.site.privacy import meta_of, opts_out
from mdsel_ext.sources.files.site_parser import SiteParser

# Zensical takes extensions by name and makes one for each page, so their pages are kept here. A process builds once.
_collected: dict[str, tuple[Page, HostPage, SiteParser]] = {}


class Collector(MdselExtension):
    def _converted(self, page: Page, host: HostPage) -> None:
        # A post is converted again for its excerpt.
        if page.file not in _collected or len(page.text) > len(_collected[page.file][0].text):
            files = self._build_of(host)
            _collected[page.file] = files.for_keeping(page), host, files.parser


def build(site: SiteConfig, config_file: str, site_dir: str) -> list[str]:
    """Returns the warnings."""
    options = {**site.plugins.get("mdsel", {}), "index": True, "snapshot": True}
    listed = [name for name in OWN_NAMES if name in (site.extensions or ())]
    own = {key: value for name in listed for key, value in (site.extensions or {})[name].items()}
    own = {**own, "words": site.words, "namespace": "", **({} if listed else {"attributes": "none"})}
    collector = f"{__name__}:{Collector.__name__}"

    def adjust(config: dict[str, Any]) -> None:
        config["site_dir"] = site_dir
        others = [item for item in config["markdown_extensions"] if not is_own_extension(item)]
        config["markdown_extensions"] = [*others, collector]
        config["mdx_configs"][collector] = own

    build_with_zensical(config_file, adjust)
    return _publish(site, options, site_dir)


def _publish(site: SiteConfig, options: dict[str, Any], site_dir: str) -> list[str]:
    layout = ZensicalLayout(site, {file: host.url.removeprefix("./") for file, (_, host, _) in _collected.items()})
    warnings, pages, metas = [], {}, {}
    for file, (page, host, parser) in sorted(_collected.items()):
        metas[file] = {**meta_of(site, file, page.source.header, Dependencies(Watch())), **host.meta}
        html = Path(site_dir, markdown_path(layout.url_of(file)).removesuffix(".md") + ".html")
        if opts_out(options, file, metas[file]) or not html.is_file():
            continue
        shown = BuiltPage(page, contents_of(html.read_text("utf-8", "replace")), parser.parse_edited)
        if shown.is_withheld:
            warnings.append(f"{file} is not published, as its HTML does not show its text.")
        else:
            pages[file] = shown
    listed = listing(site.nav, pages, metas)
    publisher = Publisher(site, layout, options, listed, Output(site_dir, "", lambda name: False))
    return warnings + publisher.publish(pages[item.file] for item in listed).warnings
