"""Descriptions of the ids that a build could make from one line of a page.

Each kind has "keys" for the line and for an id. An id is possible if they share a key, so a page with many such lines
can be searched with one lookup for each key.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

_WORD = re.compile(r"[^\W_]+")
_MAX_ARGUMENTS = 12
_MAX_WORDS = 40


class IdKind(Protocol):
    """A way of making ids from a line."""

    def keys_of_line(self, line: str) -> Iterable[str]: ...

    def keys_of_id(self, id: str) -> Iterable[str]: ...


@dataclass(frozen=True)
class AnyId:
    """Content that could have any id."""

    def keys_of_line(self, line: str) -> Iterable[str]:
        return [""]

    def keys_of_id(self, id: str) -> Iterable[str]:
        return [""]


@dataclass(frozen=True)
class ApiIds:
    """The reference of a Python object. The line is its name, such as `tides.Boat`, and the ids start with that."""

    def keys_of_line(self, line: str) -> Iterable[str]:
        # Older handlers name an object after the module that defines it, so its last name is enough in a dotted id.
        return line, "." + line.rpartition(".")[2]

    def keys_of_id(self, id: str) -> Iterable[str]:
        starts = (id[: name.end()] for name in re.finditer(r"\w+", id[:500]))
        return *starts, *(f".{name}" for name in re.split(r"[.(]|--", id)[1:])


@dataclass(frozen=True)
class ArgumentIds:
    """Ids that are some consecutive arguments in the line, with any of `fixed_words` before and after them.

    For example, `<!-- option search.lang -->` could make `search.lang`, `option-searchlang` or `lang`.
    """

    fixed_words: frozenset[str] = frozenset()

    def keys_of_line(self, line: str) -> Iterable[str]:
        arguments = [letters_of(argument) for argument in re.split(r"""[\s:=,("']+""", line)[:_MAX_ARGUMENTS]]
        yield from ("".join(arguments[start:stop]) for stop in range(len(arguments) + 1) for start in range(stop + 1))
        yield from map(letters_of, re.findall(r"[./]([\w-]++)(?![./])", line))

    def keys_of_id(self, id: str) -> Iterable[str]:
        words = _WORD.findall(_without_number(id).lower())[:_MAX_WORDS]
        from_line = [index for index, word in enumerate(words) if word not in self.fixed_words]
        if not from_line:
            return [""] if words else []
        starts, stops = range(from_line[0] + 1), range(from_line[-1] + 1, len(words) + 1)
        return ["".join(words[start:stop]) for start in starts for stop in stops]


@dataclass(frozen=True)
class RewordedIds:
    """The id of one heading after some of its text is replaced with `other_words`."""

    heading: str
    other_words: frozenset[str]

    def keys_of_line(self, line: str) -> Iterable[str]:
        return [""]

    def keys_of_id(self, id: str) -> Iterable[str]:
        words, own_words = words_of(_without_number(id)), slug_words(self.heading)
        keeps_a_word = len(own_words) < 3 or not words.isdisjoint(own_words)
        return [""] if keeps_a_word and words - own_words <= self.other_words else []


def words_of(text: str) -> frozenset[str]:
    """Return the words of a text, in lower case."""
    return frozenset(_WORD.findall(text.lower()))


def letters_of(text: str) -> str:
    """Return the letters and digits of a text, in lower case. Slugs differ mostly in what they do with the rest."""
    return "".join(_WORD.findall(text.lower()))


def slug_words(text: str) -> frozenset[str]:
    """Return the words that a slug of some text could have. A slug drops the dot of `a.b`, so that gives `ab` too."""
    return words_of(text) | set(map(letters_of, text.split())) - {""}


def _without_number(id: str) -> str:
    """Remove a suffix such as `_1`, which only tells repeated ids apart."""
    return re.sub(r"_\d+$", "", id)
