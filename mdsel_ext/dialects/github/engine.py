"""markdown-it-py, set up to parse as GitHub does.

Blocks and inline text have a parser each. They need different limits on nesting, and a page's text can then be scanned
again without its blocks. Both keep all their state in the `env` of a call, so threads can share them.
"""

import re
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from mdsel_ext import limits
from mdsel_ext.dialects.github import autolinks

# The keys of `env` that say what the page defines. The parser fills REFERENCES, and the caller FOOTNOTES.
REFERENCES = "references"
FOOTNOTES = "footnote_labels"  # The labels of the footnotes, in lower case.

# Where plain text ends. Without a match, inline Markdown is only text.
END_OF_TEXT = re.compile(rf"[\n!&*<\[\\\]_`~]|(?P<link>{autolinks.START})")
_FOOTNOTE = re.compile(r"\[\^([^\s\[\]]+)\]")
_TILDES = {-1: "~", -2: "~~"}  # By the number that marks their delimiters. No character has such a code.
_LABEL_AND_COLON = re.compile(r"\[[^\[\]\n]+\]:")
_NEXT_DEFINITION = re.compile(rf"\n[> \t]*{_LABEL_AND_COLON.pattern}")


class _VerbatimUrls(MarkdownIt):
    """A parser that accepts any URL, as GitHub's does, and that leaves it as the author spelled it."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


@cache
def block_parser() -> MarkdownIt:
    """Return the parser whose `parse` returns block tokens, including definitions, with their text unparsed."""
    # A list and its item count as two levels. Past this depth the parser drops text, so our own limit must come first.
    parser = _VerbatimUrls("commonmark", {"inline_definitions": True, "maxNesting": 2 * limits.NESTING + 10})
    parser.enable("table").use(footnote_plugin, inline=False, move_to_end=False).disable(["inline", "text_join"])
    parser.block.ruler.at("reference", _definition)
    return parser


@cache
def inline_parser() -> MarkdownIt:
    return new_inline_parser()


def new_inline_parser() -> MarkdownIt:
    """Return a parser for `inline_tokens`, whose rules the caller may replace."""
    parser = _VerbatimUrls("commonmark", {"maxNesting": 50})
    parser.inline.ruler.at("text", text_or_bare_link)
    parser.inline.ruler.after("image", "footnote", footnote_reference)
    parser.inline.ruler.before("emphasis", "tildes", _tildes)
    parser.inline.ruler2.before("emphasis", "tildes", _strike_through)
    return parser


def inline_tokens(parser: MarkdownIt, text: str, env: dict[str, Any]) -> list[Token]:
    return parser.inline.parse(text, parser, env, [])


def _definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a link definition. Before version 4, each one reads all those below it, so a long run is slow."""
    line_count, position = state.lineMax, state.bMarks[start] + state.tShift[start]
    if _LABEL_AND_COLON.match(state.src, position) and (following := _NEXT_DEFINITION.search(state.src, position)):
        state.lineMax = min(line_count, start + state.src.count("\n", position, following.end()))
    is_found = reference(state, start, end, silent)
    state.lineMax = line_count
    return is_found


def text_or_bare_link(state: StateInline, silent: bool) -> bool:
    """Parse plain text up to the next character that may be markup, or else the bare link that starts here."""
    stop = END_OF_TEXT.search(state.src, state.pos, state.posMax)
    if stop and stop.start() == state.pos:
        if not stop["link"]:
            return False
        # The parser looks for a link's closing bracket silently. GitHub makes no bare link after an open bracket.
        is_in_brackets = silent or state.linkLevel > 0 or state.pending.rfind("[") > state.pending.rfind("]")
        if not is_in_brackets and (found := autolinks.bare_link_at(state.src, state.pos, state.posMax)):
            url, end = found
            state.push("link_open", "a", 1).attrSet("href", url)
            state.push("text", "", 0).content = state.src[state.pos : end].replace("\\@", "@")
            state.push("link_close", "a", -1)
            state.pos = end
            return True
        stop = END_OF_TEXT.search(state.src, state.pos + 1, state.posMax)
    end = stop.start() if stop else state.posMax
    if not silent:
        state.pending += state.src[state.pos : end]
    state.pos = end
    return True


def footnote_reference(state: StateInline, silent: bool) -> bool:
    """Parse `[^label]`. The plugin's own rule is case-sensitive, and GitHub's is not."""
    found = _FOOTNOTE.match(state.src, state.pos, state.posMax)
    if not (found and found[1].lower() in state.env[FOOTNOTES]):
        return False
    if not silent:
        state.push("footnote_ref", "", 0).content = found[1].lower()
    state.pos = found.end()
    return True


def _tildes(state: StateInline, silent: bool) -> bool:
    """Parse a run of tildes. On GitHub, one tilde strikes text through as two do, and three do not."""
    if silent or state.src[state.pos] != "~":
        return False
    run = state.scanDelims(state.pos, True)
    state.push("text", "", 0).content = "~" * run.length
    if -run.length in _TILDES:
        state.delimiters.append(Delimiter(-run.length, 0, len(state.tokens) - 1, -1, run.can_open, run.can_close))
    state.pos += run.length
    return True


def _strike_through(state: StateInline) -> None:
    """Turn each pair of tildes that the parser has matched into the tags of `<del>`."""
    for delimiters in (state.delimiters, *(meta["delimiters"] for meta in state.tokens_meta if meta)):
        for opening in (delimiter for delimiter in delimiters if delimiter.marker in _TILDES and delimiter.end >= 0):
            state.tokens[opening.token] = Token("del_open", "del", 1)
            state.tokens[delimiters[opening.end].token] = Token("del_close", "del", -1)
