"""Finding the references of the autorefs plugin, which name an id anywhere in the site: `[text][id]` and `[id][]`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown.extensions.toc import slugify

from mdsel_ext.model.block import Place
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import undefined_labels
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import enabled


class Autoref(NamedTuple):
    """One reference."""

    label: str  # What its second brackets contain, which may be nothing.
    place: Place  # Where that starts.
    ids: tuple[str, ...]  # The ids that it may mean.


def has_autorefs(site: SiteConfig) -> bool:
    return any(plugin.resolves_references for plugin, _ in enabled(site))


def autorefs_in(page: Page) -> Iterator[Autoref]:
    for label, text, place in undefined_labels(page):
        yield Autoref(label, place, (label,) if label else ids_for_title(text))


def ids_for_title(text: str) -> tuple[str, ...]:
    """Return the ids that `[text][]` may mean. The plugin tries the text and, unless it is code, its slug."""
    code = re.fullmatch(r"`([^`]+)`", text)
    return (code[1],) if code else (text, slugify(text, "-"))
