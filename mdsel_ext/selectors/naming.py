"""Stable selectors, which address each block from the nearest named section so that edits elsewhere keep them valid.

An example of such a "path" is `#pip/block:code[0]`. Users store these selectors, so nothing here may change their
values.

Each name has a "rank". When blocks share a name, `#name` matches them in order of rank: an id that the author wrote
(0), then a heading's slug (1), and then other ids and aliases.
"""

import re
from bisect import bisect_left
from unicodedata import category, normalize

from mdsel_ext.model.block import EXPLICIT_ID, SLUG, Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.resolve import within
from mdsel_ext.text.urls import percent_encode

# Longer names are not used, so that every stable selector stays within `limits.SELECTOR_CHARACTERS`.
_LONGEST_NAME = 300


def slug(title: str) -> str:
    """Return the name that a heading with this title has in selectors, or "" if the title yields none.

    For example, `Hello, World!` becomes `hello-world`. The result does not depend on the toc extension.
    """
    title = normalize("NFC", title.lower())
    if title.replace(" ", "").isalnum():
        return "-".join(title.split())
    # Remove punctuation and symbols. Combining marks after a letter are kept, although `\w` does not match them,
    # but the variation selectors of emoji are not.
    title = re.sub(r"(?<=\w)([^\w\s\x00-\x7f]+)|[^\w\s.-]", lambda found: _combining_marks(found[1] or ""), title)
    # A dot is kept only inside a word, as in `1.2`.
    title = re.sub(r"(?<![^\s.-])\.|\.(?![^\s.-])", "", title)
    title = re.sub(r"[\s-]+", "-", title.strip())
    return title if title.strip("-") else ""


def _combining_marks(text: str) -> str:
    """Return only the combining marks in the text, without variation selectors."""
    return "".join(char for char in text if category(char) in ("Mn", "Mc") and not "\ufe00" <= char <= "\ufe0f")


def stable_paths(page: Page) -> list[str]:
    """Return the stable path of each block, in order. The blocks' own `path` fields need not be set yet."""
    paths: list[str] = []
    numbers_by_type = page.numbers
    for block in page.blocks:
        number, parent, type = block.number, block.parent, block.type
        if parent is None or type == "root":
            paths.append(type)
        elif block.names and block.is_section and (path := _named_path(page, block, paths)):
            paths.append(path)
        else:
            # The index counts the earlier blocks of this type inside the parent, at any depth.
            same_type = numbers_by_type[type]
            index = bisect_left(same_type, number) - bisect_left(same_type, parent.number + 1)
            paths.append(f"{paths[parent.number]}/{type}[{index}]")
    return paths


def _named_path(page: Page, section: Block, paths: list[str]) -> str | None:
    """Return a path that addresses a section by name, or None if it has no usable id or slug.

    A name that is not unique gets an ancestor's path before it (`#2.0/#fixed`), and an index if that is not enough.
    `paths` has the paths of all earlier blocks.
    """
    rank, name = min(section.names, default=(SLUG, ""))
    segment = "#" + percent_encode(name, r"[/?#\[\]%&\s\x00-\x1f]")
    if rank not in (EXPLICIT_ID, SLUG) or not name or len(segment) > _LONGEST_NAME:
        return None
    # For each rank up to the section's own, the numbers of the blocks with this name. The section is among them.
    namesakes = page.named[name][: rank + 1]
    if sum(map(len, namesakes)) == 1:
        return segment

    def namesakes_in(scope: Block) -> int:
        return sum(len(within(numbers, scope)) for numbers in namesakes)

    total = namesakes_in(page.blocks[0])
    ancestors = (node for node in section.self_and_ancestors() if node.is_section and node is not section)
    narrowing = [node for node in ancestors if namesakes_in(node) < total]
    # Prefer the nearest ancestor in which the name is unique and whose own path has no index. Failing that, use the
    # nearest one that excludes at least one namesake, or else the document.
    unique_in = (node for node in narrowing if namesakes_in(node) == 1 and "[" not in paths[node.number])
    scope = next(unique_in, narrowing[0] if narrowing else page.blocks[0])
    # The section's rank is matched last, so its index counts every namesake except itself and later ones of its rank.
    itself_and_later = within(namesakes[rank], scope).stop - bisect_left(namesakes[rank], section.number)
    index = namesakes_in(scope) - itself_and_later
    prefix = f"{paths[scope.number]}/" if scope.parent else ""
    return prefix + segment + (f"[{index}]" if index else "")
