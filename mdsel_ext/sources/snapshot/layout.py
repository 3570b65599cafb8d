"""The URLs of a published page, which has no project folder in which to look for files."""

import os
import re
from collections.abc import Mapping

from mdsel_ext.site.layout import Layout
from mdsel_ext.site.link_rules import rules_of


class PublishedLayout(Layout):
    """URL rules that know only one published page and the files that it links to. `urls` has their URLs, by file."""

    def __init__(
        self, site_url: str | None, urls: Mapping[str, str], absolute_links: bool = False, host: str = ""
    ) -> None:
        super().__init__(os.devnull, site_url)
        self.absolute_links, self.rules = absolute_links, rules_of(host)
        self._urls = urls

    def linked_file(self, path: str, from_file: str) -> str | None:
        return path if path in self._urls else None

    def url_of(self, file: str) -> str:
        return self._urls[file]


def page_key(url: str) -> str:
    """Normalise a URL, so that all ways to write the URL of a page or of its published Markdown are equal.

    For example, `https://host/a/`, `http://host/a/index.html` and `https://host/a.md` all become `//host/a`.
    """
    from urllib.parse import unquote

    return re.sub(r"(?i)^https?:|/(?:index\.(?:html|md))?$|\.(?:html|md)$", "", unquote(url))
