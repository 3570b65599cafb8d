"""Addresses as people type and paste them: a page's name or URL, such as `guide/install#pip`, used as a selector.

Such text is not in the selector grammar. It is accepted only if it starts with a page that exists, and the selector
then gets that page's namespace (its path in the docs folder, without `.md`).
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from mdsel_ext.errors import SelectorNotFound, SelectorSyntaxError
from mdsel_ext.model.page import Page
from mdsel_ext.passwords import without_passwords
from mdsel_ext.selectors.lookup import Pages, old_page_named, page_named
from mdsel_ext.selectors.syntax import Segment, Selector, compile, compile_after, compile_embed
from mdsel_ext.text.urls import has_markdown_suffix, namespace_of, namespaces_at, same_page
from mdsel_ext.text.words import normal_form

# In a link to a block, this is followed by the percent-encoded selector.
BLOCK_LINK = "#mdsel="

_URL = re.compile(r"(?i)https?://")
_URL_ARGUMENT = re.compile(r"(?i)(?:[^/=\[]*=)?https?://")  # This also finds a `NAME=URL` that is in the wrong place.
# What a site or a browser adds to a URL: a query before the fragment, search words to highlight, tracking parameters,
# a text fragment (`:~:`), or an empty fragment.
_URL_NOISE = re.compile(r"\?[^#]*(?=#)|\?(?:h|q|utm_\w+)=[^#]*$|#?:~:.*|#$")
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "0.0.0.0", "::1")
_MAX_PAGE_NAMES = 16  # The most prefixes of an address that are tried as a page's name.
_MIN_SIMILARITY = 0.8  # How similar a page's name must be to a mistyped one to be suggested.


def read_selector(pages: Pages, given: str | Selector, in_embed: bool = False) -> Selector:
    """Parse a selector, or else interpret the text as a page's name or URL followed by an optional path.

    If it is neither, raise the original SelectorSyntaxError, or SelectorNotFound for a URL. `in_embed` allows the
    options that only embeds have.
    """
    if isinstance(given, Selector):
        return given
    is_url = _URL.match(given)
    given = without_passwords(given) if _URL_ARGUMENT.match(given) else given
    try:
        selector = compile_embed(given) if in_embed else compile(given)
    except SelectorSyntaxError as error:
        # Text with `::` is meant as a selector, so its syntax error stands.
        if error.code != "INVALID_SYNTAX" or ("::" in given and not is_url):
            raise
        addressed = _read_address(pages, given, in_embed)
        if addressed is None and not is_url:
            error.suggestions = _similar_pages(pages, given)
            error.message += _unknown_page_hint(pages, given, error)
            raise
    else:
        if not is_url:  # A URL that ends in `.md` is valid syntax, but it is not a file's path.
            return selector
        addressed = _read_address(pages, given, in_embed)
    if addressed is None:
        message = f"No page has the URL {given.partition('#')[0]}. Check the URL, and site_url in the site's config."
        raise SelectorNotFound("UNKNOWN_NAMESPACE", message, selector=given)
    return addressed


def _read_address(pages: Pages, address: str, in_embed: bool) -> Selector | None:
    """Return the selector for an address that starts with a page's name or URL, or None if no page matches.

    Raise SelectorSyntaxError if the page exists but the `#...` or `?...` after it is not valid.
    """
    from urllib.parse import unquote

    is_url = _URL.match(address)
    find_page, find_old = (page_at_url, old_namespace_at) if is_url else (_page_called, _old_namespace_called)
    text = _URL_NOISE.sub("", address) if is_url else address
    text, _, block_link = text.partition(BLOCK_LINK)
    for name in _possible_page_names(text):
        try:
            selector = compile_after(text, len(name), in_embed)
        except SelectorSyntaxError:
            if text[len(name)] in "#?" and (find_page(pages, name) or find_old(pages, name)):
                raise
            continue
        page = find_page(pages, name)
        if namespace := page.namespace if page else find_old(pages, name):
            if block_link:
                selector = compile(unquote(block_link))
            elif page and is_url:
                selector = _prefer_html_id(page, selector)
            return selector._replace(text=address, namespace=namespace, file=None)
    return None


def _possible_page_names(text: str) -> Iterator[str]:
    """Yield each prefix of the text that could name a page, longest first. The rest would be the path in the page."""
    head = re.split(r"[#?\[]", text, maxsplit=1)[0]
    slashes = [slash.start() for slash in re.finditer("/", head)]
    ends = [len(head), *reversed(slashes)]
    return (head[:end] for end in ends[:_MAX_PAGE_NAMES] if end)


def _page_called(pages: Pages, name: str) -> Page | None:
    """Return the page that a typed name refers to, such as `guide/install`, `/guide/install/` or `install.html`."""
    from urllib.parse import unquote

    path = normal_form(unquote(name)).strip().lstrip("/")
    if name.startswith("/") and (page := page_at_url(pages, f"http://localhost{name}")):
        return page
    for namespace in namespaces_at(path):
        if page := pages.get(posixpath.normpath(namespace)):
            return page
    if any(old.is_exact for name in namespaces_at(path) if (old := old_page_named(pages, name))):
        return None
    # `page_named` also accepts a name without its folder, and a file outside the docs folder.
    return page_named(pages, compile("document")._replace(namespace=path.rstrip("/"))) if path else None


def _old_namespace_called(pages: Pages, name: str) -> str | None:
    """Return the namespace of the redirected page that a typed name refers to."""
    from urllib.parse import unquote

    if name.startswith("/") and (namespace := old_namespace_at(pages, f"http://localhost{name}")):
        return namespace
    names = namespaces_at(normal_form(unquote(name)).strip().lstrip("/"))
    return next((name for name in names if old_page_named(pages, name)), None)


def page_at_url(pages: Pages, url: str) -> Page | None:
    """Return the page that is published at a URL, or None. The URL is never fetched.

    A local host name is accepted in place of the site's own, because `mkdocs serve` uses the same paths.
    """
    with suppress(ValueError):
        if namespace := pages.namespace_at(url):
            return pages.get(namespace)
        for namespace, is_same_url in _namespaces_for(url):
            if (page := pages.get(namespace)) and is_same_url(page.url):
                return page
    return None


def old_namespace_at(pages: Pages, url: str) -> str | None:
    """Return the namespace of the redirected page that was published at a URL, or None."""
    with suppress(ValueError):
        if namespace := pages.namespace_at(url):
            return namespace if old_page_named(pages, namespace) else None
        for namespace, is_same_url in _namespaces_for(url):
            if (old := old_page_named(pages, namespace)) and old.is_exact and is_same_url(old.url):
                return namespace
    return None


def _namespaces_for(url: str) -> Iterator[tuple[str, Callable[[str | None], bool]]]:
    """Yield each namespace that the page at a URL could have, with a test for that page's own URL, if it has one."""
    from urllib.parse import unquote, urlsplit

    def is_same_url(path_in_site: str, own_url: str | None) -> bool:
        own = urlsplit(own_url or f"http://localhost/{path_in_site}")
        host_matches = wanted.hostname in (own.hostname, *_LOCAL_HOSTS)
        return host_matches and same_page("/".join(["", *components]), normal_form(unquote(own.path)))

    wanted = urlsplit(url)
    path = normal_form(unquote(wanted.path))
    components = (namespace_of(path) + ".html" if has_markdown_suffix(path) else path).split("/")[1:]
    # The site may be published in a subfolder, such as `/docs/`, so drop the leading components one at a time.
    for start in range(len(components) + 1):
        path_in_site = "/".join(components[start:])
        yield from ((namespace, partial(is_same_url, path_in_site)) for namespace in namespaces_at(path_in_site))


def _prefer_html_id(page: Page, selector: Selector) -> Selector:
    """If the selector starts with `#name` and a block has that HTML id, replace the name with that block's path.

    A URL's fragment is an id, but in an ordinary selector another heading's slug could win over that id.
    """
    first = selector.segments[0]
    block = next((block for block in page.blocks if first == Segment("#", block.id or "")), None)
    return selector._replace(segments=(*compile(block.path).segments, *selector.segments[1:])) if block else selector


def _unknown_page_hint(pages: Pages, address: str, error: SelectorSyntaxError) -> str:
    """Return a sentence, with a leading space, if a wrong page name may have caused the syntax error, or else ""."""
    name = re.split("[#?]", address, maxsplit=1)[0]
    position = error.position or 0
    is_in_the_name = position < len(name) and (position == 0 or error.suggestions)
    if not is_in_the_name or "[" in name:
        return ""
    count = sum(posixpath.basename(namespace) == name for namespace in pages.namespaces())
    if count > 1:
        return f" Several pages are named {name!r}, so add the page's folder."
    return "" if count else f" No page is named {name!r} either."


def _similar_pages(pages: Pages, address: str) -> list[str]:
    """Return selectors for the pages whose namespaces are closest to a mistyped address."""
    from mdsel_ext.selectors.misses import best, similarity

    name = address.partition("#")[0]
    if "[" in name:  # An index or a filter shows that this is not a page's name.
        return []
    scored = [(similarity(name, namespace), namespace) for namespace in pages.namespaces()]
    closest = best((score, namespace) for score, namespace in scored if score >= _MIN_SIMILARITY)
    return [f"{namespace}::document" for namespace in closest]
