"""Finding a pinned section of which only the heading has changed.

A section's pin covers its heading. Possible old headings are therefore tried with each section's current body until
one reproduces the pin, which proves that the section is the right one.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from mdsel_ext.model.block import Block, heading_level
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.pins import pins_under_headings
from mdsel_ext.selectors.syntax import Selector

_MAX_GUESSES = 200
_MAX_HASHED_CHARACTERS = 100_000_000  # The most text that is hashed in the search for one pin.


class FormerHeading(NamedTuple):
    """A heading as it was before `mdsel rename` changed it."""

    names: Sequence[str]  # The names that the section had before.
    heading: str  # The old heading, as written.
    path: str  # The section's stable path after the rename.


def renamed_section(page: Page, selector: Selector, known: Iterable[str]) -> Block | None:
    """Return the section that had the selector's pin under a different heading, or None if none is found.

    `known` lists headings that the page used to have, as written. More headings are guessed from the selector.
    """
    known, titles = list(known), list(islice(_guess_titles(selector), _MAX_GUESSES))
    if not selector.pin or not (known or titles):
        return None
    budget = _MAX_HASHED_CHARACTERS
    for section in page.blocks_of("heading"):
        # Write each guessed title in the style of the section's current heading, with any `{#id}` that it has.
        lines = page.lines_of(section)
        attributes = lines[0][lines[0].rfind(" {") :] if lines[0].endswith("}") else ""
        if (length := page.heading_stop(section) - section.first) > 1:
            underline = lines[length - 1]  # The old underline was either this one, or as long as the old title.
            guessed = [
                f"{title}{attributes}\n{old_underline}"
                for title in titles
                for old_underline in (underline, underline[0] * len(title))
            ]
        else:
            guessed = [f"{'#' * heading_level(section.type)} {title}{attributes}" for title in titles]
        budget -= (len(known) + len(guessed)) * sum(map(len, lines))
        if budget > 0 and section.placed and selector.pin in pins_under_headings(page, section, [*known, *guessed]):
            return section
    return None


def _guess_titles(selector: Selector) -> Iterator[str]:
    """Yield titles that the selector's last segment could refer to, from its title filter or name, likeliest first."""
    last = selector.segments[-1]
    yield from (value for field, _, value in last.filters if field == "title")
    if not last.name:
        return
    words = last.name.split("-")
    plain = " ".join(words)
    for title in (plain.capitalize(), plain.title(), plain, last.name, last.name.capitalize()):
        yield from (title, f"{title}?", f"{title}!", f"{title}:", f"`{title}`")
    # Then combine the distinct spellings of each word, to reach titles such as "The HTTP `client`".
    spellings = [dict.fromkeys((word, word.capitalize(), word.upper(), f"`{word}`")) for word in words[:8]]
    yield from map(" ".join, product(*spellings))
