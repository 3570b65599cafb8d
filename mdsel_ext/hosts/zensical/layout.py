"""The URLs of the pages that Zensical has built."""

from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.source_layout import SiteLayout


class ZensicalLayout(SiteLayout):
    """A mapping from files to URLs in which the URLs that Zensical reported (`urls`) override the config's."""

    def __init__(self, site: SiteConfig, urls: dict[str, str]) -> None:
        super().__init__(site)
        self._urls = urls

    def site_contains(self, file: str) -> bool:
        return file in self._urls or super().site_contains(file)

    def url_of(self, file: str) -> str:
        return self._urls[file] if file in self._urls else super().url_of(file)
