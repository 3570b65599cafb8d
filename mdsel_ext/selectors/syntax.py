"""The selector parser. The grammar is in docs/reference/selectors.md.

For example, `guide/install::#pip/block:code[0]/page[1]?max_words=50` is read as:

    namespace   guide/install            the page's path in the docs folder, without `.md`
    path        #pip/block:code[0]       two segments
    tail        /page[1]?max_words=50    which page of the excerpt to return, and the options
"""

import re
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

from mdsel_ext import limits
from mdsel_ext.errors import SelectorSyntaxError
from mdsel_ext.model.block import BLOCK_TYPES, PART_TYPES
from mdsel_ext.text.urls import PAGE_SUFFIXES, percent_encode
from mdsel_ext.text.words import normal_form

_SUBTYPES = {"heading": ("h1", "h2", "h3", "h4", "h5", "h6"), "block": BLOCK_TYPES}
_KINDS = ("root", "section", "heading", "block", *PART_TYPES)
_FIELDS = ("title", "lang", "kind", "text", "url")
# For each option: a pattern for its value, and a description of that value for error messages.
_OPTIONS = {
    "full": ("true|false", "true or false"),
    "max_words": ("0*[1-9][0-9]{0,17}", "a whole number of 1 or more"),
    "boundary": ("word|block", "word or block"),
    "portable": ("true|false", "true or false"),
    "pin": ("[0-9A-Za-z]+", "a pin (the hash that `mdsel select` prints)"),
    "heading": ("omit", "omit"),
}
_EMBED_OPTIONS = {**_OPTIONS, "heading": ("shift|keep|omit", "shift, keep or omit")}


class Segment(NamedTuple):
    """One `/`-separated part of a selector's path, such as `#pip` or `block:code[lang=sh][0]`."""

    kind: str  # A node type, a family (`section`, `heading`, `block`), or `#` for a name.
    name: str = ""  # The name after `#`, percent-decoded.
    filters: tuple[tuple[str, str, str], ...] = ()  # Each filter's field, operator and value.
    pick: int | tuple[int | None, int | None] | None = None  # An index, the bounds of a slice, or None for neither.


class Selector(NamedTuple):
    """A parsed, immutable selector, as returned by `compile`. It can be used wherever a selector string can."""

    text: str  # The whole selector, as written.
    namespace: str | None  # The name of the page to search, or None to search every page.
    file: str | None  # The page's file, if the selector is written as a link: `install.md` in `install.md#pip`.
    path: str  # The segments as written, or `document` if there are none.
    segments: tuple[Segment, ...]
    page: int | None  # The N of a final `page[N]`, which picks one page of a paginated excerpt.
    tail: str  # The `/page[N]` and the `?options`, as written.
    # The options. Each is None unless the selector sets it.
    full: bool | None = None  # Whether to return the excerpt without truncating it.
    max_words: int | None = None  # The number of words in one page of the excerpt.
    boundary: str | None = None  # Where pages of the excerpt are cut: `word` or `block`.
    portable: bool | None = None  # Whether to make the excerpt usable outside the page that it comes from.
    pin: str | None = None  # The pin that the node must have.
    heading: str | None = None  # `omit` drops a section's heading. Embeds also accept `shift` and `keep`.

    def __str__(self) -> str:
        return self.text


def compile(selector: str | Selector) -> Selector:
    """Parse a selector. A Selector is returned unchanged.

    Raise SelectorSyntaxError, with the position and what was expected there, if the text is not a valid selector.
    """
    return selector if isinstance(selector, Selector) else _compile(selector)


@lru_cache(maxsize=1024)
def _compile(text: str) -> Selector:
    return _SelectorParser(text).selector()


def compile_embed(text: str) -> Selector:
    """Parse the selector of an embed line, which may also have `heading=shift` or `heading=keep`."""
    return _SelectorParser(text, in_embed=True).selector()


def compile_after(text: str, start: int, in_embed: bool) -> Selector:
    """Parse the text that follows a page's name, which ends at offset `start`. The result has no namespace yet."""
    return _SelectorParser(text, in_embed, start).after_page(None, None, is_link=True)


def repinned_tail(selector: Selector, pin: str) -> str:
    """Return the selector's `tail` with its pin, if it has one, replaced by `pin`."""
    return re.sub(r"(?<=[?&]pin=)\w+", pin, selector.tail)


def segment_text(segment: Segment) -> str:
    """Return a segment as it is written in a selector. It has no double quotes of its own, so it fits into an embed."""
    text = "#" + percent_encode(segment.name, r"[/?#\[\]%&\s\x00-\x1f]") if segment.kind == "#" else segment.kind
    for field, operator, value in segment.filters:
        escaped = re.sub(r"['\\]", r"\\\g<0>", value)
        text += f"[{field}{operator}{value}]" if re.fullmatch(r"[\w .-]+", value) else f"[{field}{operator}'{escaped}']"
    if isinstance(segment.pick, tuple):
        return f"{text}[{':'.join('' if bound is None else str(bound) for bound in segment.pick)}]"
    return text if segment.pick is None else f"{text}[{segment.pick}]"


def _decode(text: str) -> str:
    """Percent-decode a name and convert it to Unicode NFC."""
    if "%" in text:
        from urllib.parse import unquote

        text = unquote(text)
    return normal_form(text)


class _SelectorParser:
    """A recursive descent parser for one selector. Each method reads from offset `at` and advances it."""

    def __init__(self, text: str, in_embed: bool = False, start: int = 0) -> None:
        if len(text) > limits.SELECTOR_CHARACTERS:
            limit = limits.SELECTOR_CHARACTERS
            message = f"The selector is longer than the limit of {limit:,} characters. Use a shorter name or filter."
            raise SelectorSyntaxError("SELECTOR_TOO_LONG", message, selector=text[:80] + "...", position=limit)
        self.text = text
        self.at = start  # The offset of the next character to read.
        self.allowed_options = _EMBED_OPTIONS if in_embed else _OPTIONS

    def fail(self, expected: str, at: int | None = None) -> NoReturn:
        """Raise a syntax error that says what was expected at offset `at`, by default the current one."""
        at = self.at if at is None else at
        found = repr(self.text[at : at + 12]) if self.text[at:] else "the end"
        message = f"Invalid selector {self.text!r}: at position {at}, expected {expected}, but found {found}."
        raise SelectorSyntaxError("INVALID_SYNTAX", message, selector=self.text, position=at)

    def consume(self, pattern: str) -> str:
        """Read and return the text that the regular expression matches, or "" if it does not match."""
        match = re.compile(pattern).match(self.text, self.at)
        self.at = match.end() if match else self.at
        return match[0] if match else ""

    def skip(self, literal: str) -> bool:
        """Read `literal` if it comes next, and return whether it did."""
        present = self.text.startswith(literal, self.at)
        if present:
            self.at += len(literal)
        return present

    def expect(self, literal: str) -> None:
        """Read `literal`, or fail."""
        if not self.skip(literal):
            self.fail(repr(literal))

    def word(self, choices: tuple[str, ...], expected: str = "") -> str:
        """Read a word that must be one of `choices`. `expected` replaces the list of choices in the error."""
        start = self.at
        word = self.consume(r"\w*")
        if word not in choices:
            self.fail(expected or f"one of {', '.join(choices)}", start)
        return word

    def selector(self) -> Selector:
        namespace, file = self.page_name()
        return self.after_page(namespace, file, is_link=file is not None)

    def after_page(self, namespace: str | None, file: str | None, is_link: bool) -> Selector:
        """Read the path, `page[N]` and options that follow the page's name, and return the finished selector.

        `is_link` means that the name was written as in a link, without `::`. The path is then optional.
        """
        segments: list[Segment] = []
        excerpt_page = None
        has_more = not is_link or self.text.startswith("#", self.at) or self.skip("/")
        path_start = path_end = self.at
        while has_more:
            if self.skip("page["):
                excerpt_page = self.number("[0-9]{1,18}")
                if excerpt_page is None:
                    self.fail("a page number of 0 or more")
                self.expect("]")
                break
            segments.append(self.segment(first=not segments))
            path_end = self.at
            has_more = self.skip("/")
        tail = ("" if excerpt_page is None else f"/page[{excerpt_page}]") + self.text[self.at :]
        options = self.options() if self.skip("?") else {}
        if self.at < len(self.text):
            self.fail("'/', '?' or the end" if excerpt_page is None else "'?' or the end (page[N] comes last)")
        path = self.text[path_start:path_end] or "document"
        segments = segments or [Segment("document")]
        return Selector(self.text, namespace, file, path, tuple(segments), excerpt_page, tail, **options)

    def page_name(self) -> tuple[str | None, str | None]:
        """Read the page's name, if any, and return (namespace, file). Only a link such as `a.md#b` has a file."""
        head = re.split(r"[#\[]", self.text, maxsplit=1)[0]
        if "::" in head:
            namespace = head.partition("::")[0]
            if not namespace:
                self.fail("a namespace (a page's name) before '::'")
            self.at = len(namespace) + 2
            return _decode(namespace), None
        # A file's name has a Markdown suffix, which is followed by `#`, `/`, `?` or the end.
        file = _decode(self.consume(rf"[^#\[?]+(?i:{'|'.join(map(re.escape, PAGE_SUFFIXES))})(?![^#/?])"))
        return (file.rpartition(".")[0], file) if file else (None, None)

    def segment(self, first: bool) -> Segment:
        """Read one segment with its filters and index. Only the `first` segment may be `document`."""
        if self.skip("#"):
            name = self.consume(r"[^/?#\[\]]*")
            if not name:
                self.fail("a name after '#'")
            return Segment("#", _decode(name), pick=self.pick())
        kinds = ("document", *_KINDS) if first else _KINDS
        kind = self.word(kinds, f"'#name', {', '.join(kinds)} or page[N]")
        if kind in ("document", "root"):
            return Segment(kind)
        if kind in _SUBTYPES and self.skip(":"):
            kind += ":" + self.word(_SUBTYPES[kind])
        filters = []
        while self.consume(r"\[(?=[A-Za-z])"):
            filters.append(self.filter())
        return Segment(kind, filters=tuple(filters), pick=self.pick())

    def filter(self) -> tuple[str, str, str]:
        """Read a filter after its opening bracket, and return (field, operator, value)."""
        field = self.word(_FIELDS, f"an index or one of {', '.join(_FIELDS)}")
        operator = self.consume(r"[*!^$~]?=") or self.fail("one of = *= != ^= $= ~=")
        quote = self.consume("[\"']")
        if quote:
            escaped_value = self.consume(rf"(?s)(?:[^\\{quote}]|\\.)*")
            value = re.sub(r"(?s)\\(.)", r"\1", escaped_value)
            self.expect(quote)
        else:
            value = self.consume(r"[^\]]*") or self.fail("a value")
        self.expect("]")
        return field, operator, value

    def pick(self) -> int | tuple[int | None, int | None] | None:
        """Read an optional index such as `[0]` or slice such as `[1:3]`."""
        if not self.skip("["):
            return None
        start = self.number()
        pick = (start, self.number()) if self.skip(":") else start
        if pick is None:
            self.fail("an index, such as 0, -1 or 1:3")
        self.expect("]")
        return pick

    def number(self, pattern: str = "-?[0-9]{1,18}") -> int | None:
        """Read an optional integer."""
        digits = self.consume(pattern)
        return int(digits) if digits else None

    def options(self) -> dict[str, Any]:
        """Read the options after `?`, and return them as keyword arguments for `Selector`."""
        options: dict[str, Any] = {}
        while not options or self.skip("&"):
            unused = tuple(name for name in self.allowed_options if name not in options)
            name = self.word(unused, f"an option ({', '.join(unused)})")
            self.expect("=")
            pattern, expected = self.allowed_options[name]
            value = self.consume(f"(?:{pattern})(?![^&])") or self.fail(expected)
            if name == "max_words":
                options[name] = int(value.lstrip("0"))  # `int` limits the number of digits, even leading zeros.
            elif name in ("full", "portable"):
                options[name] = value == "true"
            else:
                options[name] = value.lower()
        return options
