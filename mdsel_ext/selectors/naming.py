"""Stable selectors, which address each block from the nearest named section so that edits elsewhere keep them valid.

Users store these selectors, so nothing here may change their values.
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
    title = re.sub(
        r"(?<=\w)([^\w\s\x00-\x7f]+)|[^\w\s.-]",
        lambda found: "".join(
            c for c in found[1] or "" if category(c) in ("Mn", "Mc") and not "\ufe00" <= c <= "\ufe0f"
        ),
        title,
    )
    # A dot is kept only inside a word, as in `1.2`.
    title = re.sub(r"(?<![^\s.-])\.|\.(?![^\s.-])", "", title)
    title = re.sub(r"[\s-]+", "-", title.strip())
    return title if title.strip("-") else ""


def stable_paths(page: Page) -> list[str]:
    """Return the stable path of each block, in order. The blocks' own `path` fields need not be set yet."""
    paths: list[str] = []
    of_each_type = page.numbers
    for block in page.blocks:
        number, parent, type = block.number, block.parent, block.type
        if parent is None or type == "root":
            paths.append(type)
        elif block.names and block.is_section and (path := _named_path(page, block, paths)):
            paths.append(path)
        else:
            index = bisect_left(of_each_type[type], number) - bisect_left(of_each_type[type], parent.number + 1)
            paths.append(f"{paths[parent.number]}/{type}[{index}]")
    return paths


def _named_path(page: Page, section: Block, paths: list[str]) -> str | None:
    """Return a path that addresses a section by name, or None if it has no usable id or slug.

    A name that is not unique gets an ancestor's path before it (`#2.0/#fixed`), and an index if that is not enough.
    `paths` has the paths of all earlier blocks.
    """
    rank, name = min(section.names, default=(SLUG, ""))
    step = "#" + percent_encode(name, r"[/?#\[\]%&\s\x00-\x1f]")
    if rank not in (EXPLICIT_ID, SLUG) or not name or len(step) > _LONGEST_NAME:
        return None
    rivals = page.named[name][: rank + 1]
    if sum(map(len, rivals)) == 1:
        return step

    def count(scope: Block) -> int:
        """Count the blocks inside `scope` that have the name at the same or a stronger rank."""
        return sum(len(within(numbers, scope)) for numbers in rivals)

    everywhere = count(page.blocks[0])
    ancestors = [
        up for up in section.self_and_ancestors() if up.is_section and up is not section and count(up) < everywhere
    ]
    # Prefer the nearest ancestor in which the name is unique and whose own path has no index. Failing that, use the
    # nearest one that excludes at least one other node with the name.
    settling = (up for up in ancestors if count(up) == 1 and "[" not in paths[up.number])
    scope = next(settling, ancestors[0] if ancestors else page.blocks[0])
    index = count(scope) - (within(rivals[rank], scope).stop - bisect_left(rivals[rank], section.number))
    return (f"{paths[scope.number]}/" if scope.parent else "") + step + (f"[{index}]" if index else "")
