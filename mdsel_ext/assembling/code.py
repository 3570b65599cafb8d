"""Read a code block's body, language and title from the source, because highlighters lose them.

A draft is a block under construction. A margin is the indentation or `> ` that a container puts before a line.
"""

import re

from mdsel_ext.assembling.draft import Draft
from mdsel_ext.model.page import Page
from mdsel_ext.text.margins import strip_columns, strip_fence_margin, strip_margins

_QUOTED = r"""(?:"([^"]*)"|'([^']*)')"""
# These three match parts of a fence's opening line: `title="a.py"`, then `py` or `{ .py }`, then `{ #id }`.
_TITLE = re.compile(rf"(?<![\w-])title=(?:{_QUOTED}|([^\s}}]+))")
_LANGUAGE = re.compile(r"[`~]+\s*(?:\.?([\w#.+-]++)(?!=)|\{(?:[^}]*?\s)??\.([\w#.+-]+))")
_ID = re.compile(r"\{(?:[^}]*\s)?#([^\s}]+)")
# A first line such as `:::python` or `#!python` in indented code.
_CODEHILITE_LANGUAGE = re.compile(r"(?:::+|#!)([\w#.+-]+)(?: +hl_lines=.*)? *")


def read_code(page: Page, draft: Draft, has_codehilite: bool) -> str | None:
    """Fill in a code draft's language, title and id, and return its body.

    Return None if the code was written as HTML, or was not found in the source.
    """
    if draft.first is None or draft.last is None or draft.from_html:
        return None
    lines = page.source.lines[draft.first : draft.last + 1]
    if draft.fenced:
        fence_lines = strip_fence_margin(lines, page.tab)
        if fence_lines is None:
            return None
        read_fence_header(draft, fence_lines[0])
        draft.id = _first_group(_ID.search(_without_quoted(fence_lines[0]))) or draft.id
        return "\n".join(fence_lines[1:-1])
    # This is indented code. Remove the containers' margins, and then its own level of indentation.
    lines = [strip_margins(line, index, draft.margins, page.tab) for index, line in enumerate(lines, draft.first)]
    lines = [strip_columns(line, page.tab, page.tab) for line in lines]
    if has_codehilite and (declared := _CODEHILITE_LANGUAGE.fullmatch(lines[0])):
        draft.lang, lines = declared[1], lines[1:]
    return "\n".join(lines)


def read_fence_header(draft: Draft, opening: str) -> None:
    """Set a code draft's title and language from the line that opens its fence."""
    draft.title = _first_group(_TITLE.search(opening)) if "title=" in opening else None
    draft.lang = _first_group(_LANGUAGE.match(_without_quoted(opening)))


def language_of_html(classes: str) -> str | None:
    """Return the name in the first `language-` class, or None."""
    return _first_group(re.search(r"\blanguage-([\w#.+-]+)", classes))


def _without_quoted(opening: str) -> str:
    """Empty the quoted values of a fence's header. A `#` or `.` inside a title is not an id or a language."""
    return re.sub(_QUOTED, '""', opening) if "'" in opening or '"' in opening else opening


def _first_group(match: re.Match[str] | None) -> str | None:
    """Return the first non-empty group of a match, or None."""
    return next(filter(None, match.groups()), None) if match else None
