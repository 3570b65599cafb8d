"""The plugin's option `anchor_redirects`: checking its entries against the built site, and adding their scripts.

The finished HTML files are edited after everything has been published, so no other output can contain a script.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from mkdocs.structure.files import File

from mdsel_ext.plugin import assets
from mdsel_ext.site.plugins import redirects_of
from mdsel_ext.site.redirects import Address, Redirects, anchor_entry_problem, normal_address
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.text.html import PASSWORD_FIELD, ids_in
from mdsel_ext.text.urls import has_markdown_suffix, relative
from mdsel_ext.text.words import normal_form

_EARLIER_SCRIPT = re.compile(rb"(?s)<script data-mdsel-redirects>.*?</script>")  # A `--dirty` build keeps pages.
_REFRESH = re.compile(rb"""(?i)<meta\s+http-equiv=["']?refresh""")
_REDIRECT_SCRIPT = re.compile(rb"<script>[^<]*\blocation\b[^<]*</script>")
# Material's instant navigation runs only the scripts that are inside this element. Other themes have no such element.
_CONTAINER = re.compile(rb"""<\w+\b[^<>]*\bdata-md-component=["']?container\b[^<>]*>""")
_END_OF_HEAD = re.compile(rb"(?i)(?=</head\s*>|<body\b|\Z)")


class AnchorRedirects:
    """The anchor redirects of one site. The i18n plugin builds each language in turn, starting with the default one."""

    def __init__(self, entries: Mapping[Any, Any]) -> None:
        self._problems = {old: found for old, new in entries.items() if (found := anchor_entry_problem(old, new))}
        self._entries = {old: new for old, new in entries.items() if old not in self._problems}
        self._first_urls: dict[Address, str] = {}  # Where each old address led in the first language that had it.
        self._reported: set[Any] = set()

    def write(self, layout: SiteLayout, site_dir: str) -> Iterator[str]:
        """Add the scripts to the language that has just been built. Yield a warning for each newly found bad entry."""
        site = _BuiltPages(layout, site_dir)
        redirects = Redirects.from_entries(redirects_of(layout.site), self._entries, is_zensical=False)
        urls: dict[str, dict[str, str]] = defaultdict(dict)  # The new URL for each old id, by the old file.
        for key in self._entries:
            old = normal_address(key)
            is_moved = old.file in redirects.pages
            if is_moved and not site.has_redirect_page(old.file):
                continue  # mkdocs-redirects has reported why it wrote none.
            if not is_moved and not layout.site_contains(old.file):
                if not (layout.languages and layout.exists(old.file)):  # Otherwise it belongs to another language.
                    self._problems[key] = f"{old.file} is not a page, and redirect_maps does not redirect it"
            elif is_moved or not site.has_id(old):
                try:
                    urls[old.file][old.id] = self._url_for(old, redirects, site)
                except LookupError as error:
                    self._problems[key] = str(error)
        for file, by_id in urls.items():
            if file in redirects.pages:
                new_page = self._first_urls.setdefault(Address(file), site.url_of(redirects.pages[file]))
                _add_to_redirect_page(site, file, by_id, new_page)
            else:
                _add_to_page(site, file, by_id)
        for key, problem in self._problems.items():
            if key not in self._reported:
                self._reported.add(key)
                yield f"The entry {key} of anchor_redirects does not work: {problem}. Correct or remove it."

    def _url_for(self, old: Address, redirects: Redirects, site: "_BuiltPages") -> str:
        """Return the URL at the end of an entry's redirects, or raise LookupError with the reason if nothing is there.

        A language that lacks the target uses the default language's. So does a redirect page, which all of them share.
        """
        arrival = redirects.follow(old, site.layout.site_contains, site.has_id)
        problem = "its redirects form a loop" if arrival.is_endless else site.why_missing(arrival.address)
        if old in self._first_urls and (problem or old.file in redirects.pages):
            return self._first_urls[old]
        if problem:
            raise LookupError(problem)
        self._first_urls.setdefault(old, url := site.url_of(arrival.address))
        return url


class _BuiltPages:
    """The HTML files of a build. A URL is relative to the site's root, unless it is that of another site."""

    def __init__(self, layout: SiteLayout, site_dir: str) -> None:
        self.layout, self._site_dir = layout, site_dir
        self._ids = cache(self._read_ids)

    def path_of(self, url: str) -> Path:
        return Path(self._site_dir, unquote(url), "" if url.rpartition("/")[2] else "index.html")

    def redirect_url(self, file: str) -> str:
        """Return the URL at which mkdocs-redirects writes a file's redirect, whatever other plugins do with URLs."""
        return quote(File(file, "", "", self.layout.site.use_directory_urls).dest_uri)

    def has_redirect_page(self, file: str) -> bool:
        return bool(_REFRESH.search(self._read(self.redirect_url(file))))

    def has_id(self, address: Address) -> bool:
        return address.id in self._ids(address.file)

    def why_missing(self, address: Address) -> str | None:
        """Return why the site has nothing at an address, or None if it has something or that cannot be known."""
        if address.is_external:
            return None
        if not self.layout.site_contains(address.file):
            return f"the site has no page {address.file}"
        if address.id.lower() in ("", "top") or not has_markdown_suffix(address.file) or self.has_id(address):
            return None
        is_encrypted = PASSWORD_FIELD.search(self._html_of(address.file))
        return None if is_encrypted else f"the HTML of {address.file} has no id {address.id}"

    def url_of(self, address: Address) -> str:
        if address.is_external:
            return str(address)
        id = self._ids(address.file).get(address.id, address.id) if address.id else ""
        return str(Address(self.layout.url_of(address.file), quote(id, safe=":=/")))

    def _read_ids(self, file: str) -> dict[str, str]:
        """Return the ids in a page's HTML, by their normal forms."""
        return {normal_form(id): id for id in ids_in(self._html_of(file))}

    def _html_of(self, file: str) -> str:
        return self._read(self.layout.url_of(file)).decode(errors="replace") if has_markdown_suffix(file) else ""

    def _read(self, url: str) -> bytes:
        path = self.path_of(url)
        return path.read_bytes() if path.is_file() else b""


def _add_to_page(site: _BuiltPages, file: str, urls: Mapping[str, str]) -> None:
    url = site.layout.url_of(file)
    if (path := site.path_of(url)).is_file():  # MkDocs writes no file if a page's template is empty.
        html = _EARLIER_SCRIPT.sub(b"", path.read_bytes())
        _insert(path, html, _CONTAINER.search(html), _script(url, urls))


def _add_to_redirect_page(site: _BuiltPages, file: str, urls: Mapping[str, str], new_page: str) -> None:
    """Put the script in place of that of mkdocs-redirects, whose navigation would cancel an earlier one."""
    url = site.redirect_url(file)
    path = site.path_of(url)
    html = _REDIRECT_SCRIPT.sub(b"", _EARLIER_SCRIPT.sub(b"", path.read_bytes()))
    _insert(path, html, None, _script(url, urls, new_page))


def _insert(path: Path, html: bytes, after: re.Match[bytes] | None, script: str) -> None:
    """Write `html` to a file, with a script after a tag or else at the end of the head."""
    offset = (after or next(_END_OF_HEAD.finditer(html))).end()
    path.write_bytes(html[:offset] + script.encode() + html[offset:])


def _script(page_url: str, urls: Mapping[str, str], new_page: str | None = None) -> str:
    """Return the script element for the page at `page_url`, given the new URL for each of its old ids."""

    def link_to(url: str) -> str:
        path, hash_sign, id = url.partition("#")
        return (
            url if "://" in path else f"#{id}" if id and path == page_url else relative(path, page_url) + hash_sign + id
        )

    arguments = [[[id, link_to(url)] for id, url in urls.items()], None if new_page is None else link_to(new_page)]
    # With every `<` escaped, no id can end the element.
    data = json.dumps(arguments, separators=(",", ":")).replace("<", "\\u003c")
    return f"<script data-mdsel-redirects>({assets.inline_script('redirects')})(...{data})</script>"
