"""The result of `edit`, `rename` and `mv`."""

from collections.abc import Sequence
from typing import NamedTuple


class Outcome(NamedTuple):
    """The files that a change wrote, or would write in a dry run, and the change as a unified patch.

    `selector` and `pin` identify the new node. `unmended` describes each reference that the change may have broken
    and could not update. `lost_urls` has the URLs of pages and headings that no longer work after a rename or a move.
    """

    files: list[str]
    patch: str
    selector: str | None = None
    pin: str | None = None
    unmended: Sequence[str] = ()
    warnings: Sequence[str] = ()
    lost_urls: Sequence[str] = ()
