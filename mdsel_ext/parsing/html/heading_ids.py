"""Tell the ids that authors gave to headings from those that a generator made from the titles.

A heading's stable selector uses an id of the first kind, and ignores one of the second.
"""

import re
from collections.abc import Sequence
from unicodedata import normalize
from urllib.parse import unquote

from mdsel_ext.selectors.naming import slug

# Generators number the ids of repeated titles, and of titles that leave no slug.
_NUMBER = re.compile(r"[_-]\d+\Z")
_NUMBERED_ONLY = re.compile(r"(?:_|id)\d+")


def given_ids(headings: Sequence[tuple[str, str]]) -> list[bool]:
    """Return whether the author evidently wrote the id of each of a page's headings, which are (title, id) pairs."""
    seen: set[str] = set()
    given, numbered = [], []
    for title, heading_id in headings:
        name = unquote(heading_id)
        is_repeat = name not in (stem := _NUMBER.sub("", name)) and stem in seen
        is_numbered = bool(_NUMBERED_ONLY.fullmatch(name)) or (
            (is_repeat or name[len(stem) :].startswith("_")) and _is_slug(stem, title)
        )
        numbered.append(is_numbered)
        given.append(bool(name) and not is_numbered and not _is_slug(name, title))
        seen.add(name)
    # Some authors, translators above all, give every heading an id. A few of those equal the slug by chance.
    evidence = [is_given for is_given, (title, name) in zip(given, headings, strict=True) if name != slug(title)]
    if not any(numbered) and sum(evidence) > max(1, len(evidence) / 2):
        return [bool(name) for _, name in headings]
    return given


def _is_slug(name: str, title: str) -> bool:
    """Return whether one of the usual functions makes this id from the title."""
    if name == slug(title):
        return True
    in_ascii = normalize("NFKD", title).encode("ascii", "ignore").decode()
    slugs = set()
    for text in (title, in_ascii):
        words = re.sub(r"[^\w\s-]", "", text)
        slugs.add(re.sub(r"[\s-]+", "-", words.strip()))  # This is the function of Python-Markdown's toc.
        slugs.add(re.sub(r"\s+", "_", words.strip()))  # This is the same with another separator.
        slugs.add(words.replace(" ", "-"))  # This is that of pymdownx and GitHub.
        hyphenated = re.sub(r"[\W_]+", "-", text)
        slugs.update((hyphenated, hyphenated.lstrip("-0123456789")))  # These are those of VitePress and docutils.
    # An icon leaves no text in a title, but its spaces can leave hyphens at either end of the id.
    return name.casefold().strip("-_") in {text.casefold().strip("-_") for text in slugs}
