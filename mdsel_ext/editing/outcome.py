"""What a change gives."""

from collections.abc import Sequence
from typing import NamedTuple


class Outcome(NamedTuple):
    """The files that a change wrote, or in a dry run would write, and the change as a unified patch.

    `selector` and `pin` are those of the new node. `unmended` names what it broke and could not mend.
    """

    files: list[str]
    patch: str
    selector: str | None = None
    pin: str | None = None
    unmended: Sequence[str] = ()
    warnings: Sequence[str] = ()
