"""What an edit is asked to do, with its arguments checked."""

from collections.abc import Sequence
from typing import NamedTuple

from mdsel_ext.errors import bad_argument
from mdsel_ext.files import clean_text


class Action(NamedTuple):
    """An edit of one whole node."""

    name: str  # One of replace, before, after, append and delete.
    lines: Sequence[str]  # The new text, without leading or trailing blank lines.
    served: Sequence[str] = ()  # Excerpts that the caller has read, which must not be written over their whole node.


class Substitution(NamedTuple):
    """An edit of literal text inside some nodes."""

    old: str
    new: str
    replaces_all: bool


def action_from(
    delete: bool = False, all: bool = False, old: str | None = None, new: str | None = None, **texts: str | None
) -> Action | Substitution:
    """Return the edit that the arguments ask for. Raise BadArgument unless they ask for exactly one."""
    options = {**texts, "delete": "" if delete else None, "old": old}
    chosen = {name: _checked(text) for name, text in options.items() if text is not None}
    if (old is None) != (new is None) or (all and old is None):
        raise bad_argument(
            "The options `old` and `new` must be passed together, and `all` works only with them. To remove the old "
            "text, pass an empty `new`."
        )
    if len(chosen) != 1:
        raise bad_argument(
            f"An edit needs exactly one action, but got {' and '.join(chosen) or 'none'}. Pass only one of the options "
            "`replace`, `before`, `after`, `append` and `delete`, or `old` with `new`. On the command line, write for "
            "example --replace TEXT."
        )
    ((name, text),) = chosen.items()
    if new is None:
        return Action(name, without_outer_blanks(text))
    if not text:
        raise bad_argument("The old text is empty. Pass the exact text to replace.")
    return Substitution(text, _checked(new), all)


def without_outer_blanks(text: str) -> list[str]:
    """Return a text's lines from the first to the last that is not blank."""
    lines = text.split("\n")
    non_blank = [index for index, line in enumerate(lines) if line.strip()]
    return lines[non_blank[0] : non_blank[-1] + 1] if non_blank else []


def _checked(text: str) -> str:
    if "\0" in text:
        raise bad_argument("The text contains a NUL character. Remove it.")
    if text != text.encode("utf-8", "replace").decode():
        raise bad_argument("The text is not valid UTF-8. Convert it to UTF-8.")
    return clean_text(text)
