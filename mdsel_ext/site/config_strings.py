"""Finding where the strings of a YAML or TOML file are written, so that they can be reported or changed in place.

A span is a pair of offsets into the file's text, whose lines end in a line feed. The parsers' own line numbers are not
used, because YAML also ends a line at characters such as U+2028.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import tomli
import yaml

from mdsel_ext.site.config import SiteConfig

Span = tuple[int, int]

# A comment, or a string in any of TOML's four kinds of quotes. The group is a string that is on one line.
TOML_TOKEN = re.compile(r"#.*|'''[\s\S]*?'{3,5}" r'|"""(?:[^\\]|\\[\s\S])*?"{3,5}|("(?:[^"\\\n]|\\.)*"' r"|'[^'\n]*')")
_SEPARATOR = "\U000f0000"  # A private character, which separates a TOML string from its number.
# A node with aliases is visited once for each setting that uses it. Looking only at the first keys limits the work.
_KEYS_OF_A_SETTING = 3


class ConfigString(NamedTuple):
    """A string in a config file, and where it is written."""

    keys: tuple[str, ...]  # The keys of the mappings around it, outermost first. A key's own name is not among them.
    text: str
    span: Span  # This includes its quotes.
    line: int  # Counted from 1.
    is_key: bool = False

    @property
    def setting(self) -> str:
        """Its keys joined with dots, such as `plugins.blog.blog_dir`, in the same form for every kind of config."""
        setting = ".".join(key.removeprefix("material/") for key in self.keys).removeprefix("project.")
        return re.sub(r"^plugins\.(?:group\.plugins\.)+", "plugins.", setting)

    def is_under(self, setting: str) -> bool:
        return f"{self.setting}.".startswith(f"{setting}.")


def config_strings(site: SiteConfig, read: Callable[[str], str]) -> Iterator[tuple[str, list[ConfigString]]]:
    """Yield the path and the strings of a site's config, and then of each file that it inherits from.

    `read` returns the text of the file at a path.
    """
    seen = set()
    path = os.path.join(site.root, site.config_name) if site.config_name else None
    while path and path not in seen:
        seen.add(path)
        strings = strings_of(path, read(path))
        yield path, strings
        parent = next((string.text for string in strings if string.keys == ("INHERIT",)), None)
        path = parent and os.path.normpath(os.path.join(os.path.dirname(path), parent))


def strings_of(path: str, text: str) -> list[ConfigString]:
    """Return the strings of a file's text, which is TOML or YAML according to its path."""
    return toml_strings(text) if path.endswith(".toml") else yaml_strings(text)


def yaml_strings(text: str) -> list[ConfigString]:
    """Return the keys and the scalar values of a text's first YAML document. Bad YAML raises YAMLError."""
    line_of, visited = _line_finder(text), set()

    def walk(node: Any, keys: tuple[str, ...], is_key: bool = False) -> Iterator[ConfigString]:
        if (identity := (id(node), keys[:_KEYS_OF_A_SETTING])) in visited:
            return
        visited.add(identity)
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                yield from walk(key, keys, is_key=True)
                yield from walk(value, keys if key.value == "<<" else (*keys, str(key.value)))
        elif isinstance(node, yaml.SequenceNode):
            for item in node.value:
                yield from walk(item, keys)
        elif node is not None and node.value:
            span = span_of(text, node)
            yield ConfigString(keys, node.value, span, line_of(span[0]), is_key)

    return list(walk(yaml_tree(text), ()))


def yaml_tree(text: str) -> Any:
    """Return the syntax tree of a text's first YAML document, or None if it has none."""
    return next(yaml.compose_all(text, yaml.SafeLoader), None)


def span_of(text: str, scalar: Any) -> Span:
    """Return where a YAML scalar is written, without any `&anchor` or `!tag` before it or line break after it."""
    start, written = scalar.start_mark.index, text[scalar.start_mark.index : scalar.end_mark.index]
    prefix = re.match(r"(?:[&!]\S*\s+)+", written)
    return start + (prefix.end() if prefix else 0), start + len(written.rstrip())


def toml_strings(text: str) -> list[ConfigString]:
    """Return the quoted keys and the one-line strings of a TOML text.

    The parser does not report positions, so each string gets its offset appended before the text is parsed.
    """
    line_of = _line_finder(text)

    def numbered(token: re.Match[str]) -> str:
        return f"{token[1][:-1]}{_SEPARATOR}{token.start()} {token.end()}{token[1][-1]}" if token[1] else token[0]

    def walk(value: Any, keys: tuple[str, ...], is_key: bool = False) -> Iterator[ConfigString]:
        if isinstance(value, dict):
            for key, item in value.items():
                yield from walk(key, keys, is_key=True)
                yield from walk(item, (*keys, key.partition(_SEPARATOR)[0]))
        elif isinstance(value, list):
            for item in value:
                yield from walk(item, keys)
        elif isinstance(value, str) and _SEPARATOR in value:
            string, _, offsets = value.rpartition(_SEPARATOR)
            start, end = map(int, offsets.split())
            yield ConfigString(keys, string, (start, end), line_of(start), is_key)

    return list(walk(tomli.loads(TOML_TOKEN.sub(numbered, text)), ()))


def _line_finder(text: str) -> Callable[[int], int]:
    """Return a function that returns the number of the line at an offset, counted from 1."""
    line_feeds = [match.start() for match in re.finditer("\n", text)]
    return lambda offset: bisect_left(line_feeds, offset) + 1
