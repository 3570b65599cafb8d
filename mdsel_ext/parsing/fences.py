"""Handling the lines that look like the start of a code fence, but that the parser does not accept as one.

Such a line usually has an unknown option in its header, as in ```` ```toml config-example ````. The parser then reads
the code as prose, and takes the closing fence for the start of the next block.
"""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from typing import NamedTuple

from mdsel_ext.dialects.choice import dialect_of
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import blocks_by_line
from mdsel_ext.site.hooks import Hook
from mdsel_ext.text.margins import MARGIN_CHARS

# A line that opens a fence in most dialects of Markdown. If the fence's character comes again, it is inline markup.
_OPENING = re.compile(
    r"(?P<margin>[> \t]*)(?P<fence>`{3,}+(?!.*`)|~{3,}+(?!.*~))[ \t]*(?P<language>[\w#.+-]*)(?P<rest>.*)"
)


def _openings(lines: Sequence[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield the index and the match of each line that looks like a fence."""
    candidates = ((index, line) for index, line in enumerate(lines) if "```" in line or "~~~" in line)
    return ((index, match) for index, line in candidates if (match := _OPENING.match(line)))


def looks_like_fence(line: str) -> bool:
    return bool(_OPENING.match(line))


def simple_headers(lines: Sequence[str], is_fence: Callable[[str, str], bool]) -> dict[int, str]:
    """Return a replacement with only the language for each fence line that the parser rejects, by index.

    `is_fence` receives an opening line and a closing line, and returns whether the parser accepts them.
    """
    return {
        index: match["margin"] + match["fence"] + ("" if match["rest"].startswith("=") else match["language"])
        for index, match in _openings(lines)
        if match["rest"].strip() and not is_fence(lines[index].lstrip(MARGIN_CHARS), match["fence"])
    }


def unparsed_fences(page: Page) -> list[int]:
    """Return the index of each source line that looks like a fence but was read as text."""
    if not dialect_of(page).may_reject_fences:
        return []
    indexes = [index for index, _ in _openings(page.source.lines) if index not in page.line_blocks]
    not_markdown = set(page.skipped_lines)
    for block in page.blocks_of("block:html") if indexes else ():
        if block.stop == block.number + 1:  # Raw HTML, such as a comment, has no blocks inside it.
            not_markdown.update(range(block.first, block.last + 1))
    return [index for index in indexes if index not in not_markdown]


def unparsed_fence_warnings(page: Page) -> list[str]:
    """Return a warning for the first line that looks like a fence but was read as text, or no warning.

    Later lines are not named, because one such line upsets the pairing of all the fences after it.
    """
    problem = (
        "did not parse as a code fence, so its code is read as text and later fences may be paired wrongly. "
        "Check its options, its indentation and its closing fence."
    )
    return [_warning(page, index, problem) for index in unparsed_fences(page)[:1]]


class MisreadLines(NamedTuple):
    """The source lines from a fence that did not parse to where the parser agrees with the author again."""

    indexes: range
    prose: list[range]  # Those that the author wrote outside any fence.


def misread_lines(page: Page) -> list[MisreadLines]:
    """Pair the fences as their author must have meant them, and return where the parser paired them otherwise."""
    unparsed = set(unparsed_fences(page))
    blocks = blocks_by_line(page) if unparsed else {}
    found: list[MisreadLines] = []
    opening: re.Match[str] | None = None  # The fence that the author has opened and not yet closed.
    for index, fence in _openings(page.source.lines) if unparsed else ():
        if opening is None and not (found and index in found[-1].indexes):
            if index in unparsed:
                opening = fence
                found.append(MisreadLines(range(index, index + 1), []))
        elif opening is None:
            opening = fence
            found[-1].prose[-1] = range(found[-1].prose[-1].start, index)
        elif fence["fence"].startswith(opening["fence"]) and not (fence["language"] or fence["rest"].strip()):
            # The parser may have taken the closing fence for the start of code, or for a part of a paragraph.
            block, opening = blocks.get(index), None
            stop = block.last + 1 if block and block.type in ("block:code", "block:paragraph") else index + 1
            found[-1].prose.append(range(index + 1, stop))
            found[-1] = found[-1]._replace(indexes=range(found[-1].indexes.start, stop))
    return found


def guessed_fence_warnings(page: Page, rejected: Container[str], hooks: Sequence[Hook]) -> list[str]:
    """Return a warning for the first fence with one of the `rejected` lines whose options no hook mentions."""
    problem = (
        "is read as a code fence, in case a hook or plugin rewrites it. That is a guess, because the parser rejects "
        "the line and no hook mentions its options. Check that the built page shows it as code."
    )
    for block in page.blocks_of("block:code"):
        line = page.source.lines[block.first]
        if block.fenced and line in rejected and (match := _OPENING.match(line)):
            header = match["language"] + match["rest"] if match["rest"].startswith("=") else match["rest"]
            options = re.findall(r"\w\w+", re.sub(r"""=(?:"[^"]*"|'[^']*'|\S*)""", "", header))
            if not any(hook.mentions(option) for hook in hooks for option in options):
                return [_warning(page, block.first, problem)]
    return []


def _warning(page: Page, index: int, problem: str) -> str:
    line, number = page.source.lines[index].lstrip(MARGIN_CHARS).rstrip()[:80], page.source.origins[index]
    return f"{page.file}{f':{number}' if number else ''}: the line {line} {problem}"
