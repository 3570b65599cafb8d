"""Tests of whether an id could come from a line of a page that a build replaces."""

import re

_WORD = re.compile(r"[^\W_]+")
_MAX_ARGUMENTS = 12


def words_of(text: str) -> frozenset[str]:
    """Return the words of a text, in lower case."""
    return frozenset(_WORD.findall(text.lower()))


def letters_of(text: str) -> str:
    """Return the letters and digits of a text, in lower case. Slugs differ mostly in what they do with the rest."""
    return "".join(_WORD.findall(text.lower()))


def is_in_api(name: str, id: str) -> bool:
    """Return whether the API reference of a Python object, such as `tides.Boat`, could have an id."""
    # Older handlers name an object after the module that defines it, so its last name is enough in a dotted id.
    return bool(re.match(rf"{re.escape(name)}\b", id)) or name.rpartition(".")[2] in re.split(r"[.(]|--", id)[1:]


def is_made_from(line: str, fixed_words: frozenset[str], id: str) -> bool:
    """Return whether an id is some consecutive arguments in a line, with any of `fixed_words` before and after them.

    For example, `<!-- option search.lang -->` could make `search.lang`, `option-searchlang` or `lang`.
    """
    arguments = [letters_of(argument) for argument in re.split(r"""[\s:=,("']+""", line)[:_MAX_ARGUMENTS]]
    phrases = {"".join(arguments[start:stop]) for stop in range(len(arguments) + 1) for start in range(stop + 1)}
    phrases.update(map(letters_of, re.findall(r"[./]([\w-]+)(?![\w./-])", line)))
    words = _WORD.findall(_without_number(id).lower())[:100]
    is_free = [word not in fixed_words for word in words]
    if not any(is_free):
        return bool(words)
    first, last = is_free.index(True), len(words) - is_free[::-1].index(True)
    return any(
        "".join(words[start:stop]) in phrases for start in range(first + 1) for stop in range(last, len(words) + 1)
    )


def is_reworded(heading: str, other_words: frozenset[str], id: str) -> bool:
    """Return whether an id could be that of a heading after some of its text is replaced with `other_words`."""
    words, own_words = words_of(_without_number(id)), words_of(heading) | set(map(letters_of, heading.split()))
    return words <= own_words | other_words and (len(own_words) < 3 or not words.isdisjoint(own_words))


def _without_number(id: str) -> str:
    """Remove a suffix such as `_1`, which only tells repeated ids apart."""
    return re.sub(r"_\d+$", "", id)
