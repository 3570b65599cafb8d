"""The rules by which each host rewrites links. Checking, changing and publishing all apply them through `Layout`.

A host is the site generator. Where a host does not rewrite a link, the browser resolves it from the page's URL.
"""

from typing import NamedTuple

from mdsel_ext.text.urls import MARKDOWN, PAGE_SUFFIXES


class LinkRules(NamedTuple):
    """How one host treats links."""

    host: str  # Its name in messages.
    # The syntaxes in which it resolves a link from the page's source file: MARKDOWN, or attributes of raw HTML.
    syntaxes: tuple[str, ...]
    # If True, it rewrites only the links that name a file, and warns of a path with a suffix that names none.
    # If False, it rewrites every link without looking for the file, so `b/` next to `b.md` leads to that page.
    needs_file: bool
    page_suffixes: tuple[str, ...]  # The suffixes of the files that it builds as pages, in exactly this letter case.


MKDOCS = LinkRules("MkDocs", (MARKDOWN,), needs_file=True, page_suffixes=PAGE_SUFFIXES)
ZENSICAL = LinkRules("Zensical", (MARKDOWN, "href", "src", "srcset"), needs_file=False, page_suffixes=(".md",))


def rules_of(host: str) -> LinkRules:
    """Return the rules of a host. ProperDocs, and a site that names no host, follow MkDocs."""
    return ZENSICAL if host == "zensical" else MKDOCS
