"""The anchors that GitHub gives to headings, and the fragments that lead to them."""

import re
from collections.abc import Collection
from unicodedata import category

# The letters in circles and squares are symbols by their category, but Unicode calls them alphabetic.
_ENCLOSED_LETTER = "[\u24b6-\u24e9\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189]"
_PREFIX = "user-content-"  # GitHub puts this before every id, and its script adds it to a link's fragment.


def anchor_of(title: str) -> str:
    """Return a heading's anchor: its text in lower case, without punctuation and symbols, and with `-` for spaces."""
    title = re.sub(r"[^a-z0-9_ \x80-\U0010ffff-]", "", title.lower())
    return (title if title.isascii() else "".join(filter(_is_kept, title))).replace(" ", "-")


def _is_kept(character: str) -> bool:
    kind = category(character)
    is_in_words = character.isascii() or kind[0] in "LM" or kind in ("Nd", "Nl", "Pc")
    return is_in_words or bool(re.match(_ENCLOSED_LETTER, character))


class UniqueAnchors:
    """The anchors of one page. A repeated one gets `-1`, `-2` and so on."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def add(self, title: str) -> str:
        """Return the anchor of the page's next heading."""
        anchor = plain = anchor_of(title)
        while anchor in self._repeats:
            self._repeats[plain] += 1
            anchor = f"{plain}-{self._repeats[plain]}"
        self._repeats[anchor] = 0
        return anchor


def id_for(fragment: str, ids: Collection[str]) -> str | None:
    """Return the id to which a fragment leads on GitHub, which also tries the fragment in lower case."""
    bare = fragment.removeprefix(_PREFIX)
    return next((id for id in (fragment, bare, _PREFIX + bare, bare.lower()) if id in ids), None)
