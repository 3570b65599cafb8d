"""What `check` finds and `check --update` rewrites. It has a module of its own so that `check` starts quickly."""

from typing import NamedTuple

from mdsel_ext.sources.protocol import Entry


class MovedSelector(NamedTuple):
    """A stored selector whose content has moved, and the selector that should replace it."""

    display_path: str
    line: int  # Counted from 1.
    old: str
    new: str
    page: Entry | None  # The page that has the selector in an embed, or None if it is in the list.
