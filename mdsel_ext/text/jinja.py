"""Finding what each line of a Jinja template depends on: the blocks around it, and the definitions above it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

RAW = "a raw block"
_COMMENT = "a comment"
_BRANCHES = ("elif", "else")
# The options that choose a template's delimiters, as Jinja's `Environment` names them.
DELIMITERS = tuple(f"{kind}_{edge}_string" for kind in ("block", "variable", "comment") for edge in ("start", "end"))


class Tag(NamedTuple):
    """An expression, a statement, a comment, or a whole raw block."""

    first: int  # Its lines, counted from 1.
    last: int
    text: str  # For a comment or a raw block, this only says which of those it is.
    words: Sequence[str] = ()  # Its names and operators.
    is_statement: bool = False

    @property
    def keyword(self) -> str:
        return self.words[0] if self.is_statement and self.words else ""

    @property
    def names(self) -> list[str]:
        """The names in it, other than those of attributes and filters."""
        pairs = zip(("", *self.words), self.words, strict=False)
        return [word for before, word in pairs if word.isidentifier() and before not in (".", "|")]


class Context(NamedTuple):
    """What a line depends on."""

    blocks: tuple[str, ...] = ()  # The tags that open the blocks around it, outermost first.
    definitions: Mapping[str, str] = {}  # The text that has defined each name which the line uses.


class Template:
    """A text as Jinja's lexer reads it. Its parser is not used, because it rejects the tags that plugins add.

    `is_valid` is False if the lexer fails, as it does at a comment or a raw block that never ends.
    """

    def __init__(self, lines: Sequence[str], delimiters: Mapping[str, str]) -> None:
        from jinja2 import Environment, TemplateSyntaxError  # Few commands need it, and it is slow to import.

        environment = Environment(**delimiters)  # type: ignore[arg-type]
        self._lines, self._tags, self.is_valid = lines, list[Tag](), True
        self._starts = [getattr(environment, name) for name in DELIMITERS if name.endswith("start_string")]
        try:
            self._tags += _tags(environment.lex("\n".join(lines)))
        except TemplateSyntaxError:
            self.is_valid = False

    def has_syntax(self, number: int) -> bool:
        """Return whether a line has anything that starts a tag, even if that is in a raw block."""
        return any(start in self._lines[number - 1] for start in self._starts)

    def contexts(self, variables: Mapping[str, str]) -> dict[int, Context]:
        """Return the context of each line, given the definitions that hold at the start."""
        ends, definitions, open_blocks = self._ends(), dict(variables), list[tuple[int, str]]()
        starting = defaultdict(list)
        for index, tag in enumerate(self._tags):
            starting[tag.first].append(index)
        contexts = {}
        for number in range(1, len(self._lines) + 1):
            open_blocks = [(last, text) for last, text in open_blocks if last >= number]
            # A raw block changes only the lines that would otherwise have tags.
            blocks = tuple(text for _, text in open_blocks if text != RAW or self.has_syntax(number))
            used: dict[str, str] = {}
            for index in starting[number]:
                tag, last = self._tags[index], ends.get(index, self._tags[index].last)
                defined, read = _defined_and_read(tag)
                # An included template can read any variable.
                names = definitions.keys() - variables.keys() if tag.keyword == "include" else read
                used |= {name: definitions[name] for name in names if name in definitions}
                whole = "\n".join(self._lines[number - 1 : last]).strip() if defined and index in ends else tag.text
                definitions |= dict.fromkeys(defined, whole)
                open_blocks = [(end, text) for end, text in open_blocks if end > number]
                if tag.keyword in _BRANCHES and open_blocks:
                    last = open_blocks[-1][0]
                open_blocks.append((last, tag.text))
            contexts[number] = Context(blocks, used)
        return contexts

    def _ends(self) -> dict[int, int]:
        """Return the last line of each block, by the index of the tag that opens it."""
        ends, waiting = {}, defaultdict[str, list[int]](list)
        for index, tag in enumerate(self._tags):
            if tag.keyword.startswith("end") and (openers := waiting[tag.keyword.removeprefix("end")]):
                ends[openers.pop()] = tag.last
            elif tag.keyword and not (tag.keyword == "set" and "=" in tag.words):
                waiting[tag.keyword].append(index)
        return ends


def _tags(tokens: Iterator[tuple[int, str, str]]) -> Iterator[Tag]:
    first, parts, words = 0, list[str](), list[str]()
    for line, kind, value in tokens:
        if kind.endswith("_begin"):
            first, parts, words = line, [], []
        parts.append(value)
        if kind in ("name", "operator"):
            words.append(value)
        elif kind.endswith("_end"):
            text = {"raw_end": RAW, "comment_end": _COMMENT}.get(kind) or " ".join("".join(parts).split())
            yield Tag(first, line + value.rstrip().count("\n"), text, tuple(words), kind == "block_end")


def _defined_and_read(tag: Tag) -> tuple[list[str], list[str]]:
    """Return the names that a tag defines for the rest of the template, and those that it may read."""
    names = tag.names[tag.is_statement :]
    if tag.keyword == "set":
        target = tag._replace(words=tag.words[: tag.words.index("=")] if "=" in tag.words else tag.words)
        defined = target.names[1:]
        # Setting an attribute of a namespace needs that namespace.
        return defined, names if "." in target.words else names[len(defined) :]
    if tag.keyword == "macro":
        return names[:1], []
    if tag.keyword in ("import", "from"):
        return [name for name in names if name not in ("import", "as", "with", "without", "context")], []
    return [], names
