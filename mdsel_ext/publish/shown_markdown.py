"""Converting a range of runs in a built page to Markdown. A run is the content between two block-level tags."""

import re
from collections.abc import Iterator
from functools import partial
from html import escape
from itertools import groupby
from typing import NamedTuple

from mdsel_ext.excerpts.relink import relink_html
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.html_syntax import restore_syntax
from mdsel_ext.publish.built_html import BuiltHtml, HtmlElement, TextRun
from mdsel_ext.publish.passages import footnote_labels
from mdsel_ext.publish.shown_urls import as_in_source

# The h1 that a theme adds to a page without one. It has no id, or one such as Material's `__skip`.
_THEME_TITLE = re.compile(r"""(?s)<h1(?: id=["']?__\w+["']?)?>.*?</h1>""")
_ARTICLE = re.compile(r"(?s)<article\b.*?</article>")


class HtmlPiece(NamedTuple):
    """A whole element, or a run whose element has other content too."""

    part: HtmlElement | TextRun
    runs: range
    containers: tuple[HtmlElement, ...]  # The containers around it.

    @property
    def is_item(self) -> bool:
        return isinstance(self.part, HtmlElement) and self.part.tag == "li" and bool(self.containers)


class ShownMarkdown:
    """A converter of parts of a page's built HTML, with links that work from the page's source file."""

    def __init__(self, page: Page, built_html: BuiltHtml) -> None:
        self._page, self._html = page, built_html
        self._footnotes = page.derived(footnote_labels)

    def pieces(self, runs: range, depth: int = 0) -> Iterator[HtmlPiece]:
        """Yield the largest elements that have only these runs, and that are inside at least `depth` containers."""
        number = runs.start
        while number < runs.stop:
            run = self._html.runs[number]
            piece = HtmlPiece(run, range(number, number + 1), run.element.containers)
            for element in run.element.self_and_ancestors():
                fits = element.runs.start >= number and element.runs.stop <= runs.stop and element.depth >= depth
                if not (fits and element.parent):
                    break
                piece = HtmlPiece(element, element.runs, element.parent.containers)
            yield piece
            number = max(piece.runs.stop, number + 1)

    def of_inline(self, runs: range) -> str:
        """Return the Markdown of some runs, without the formatting of the elements around them."""
        return self.of_pieces([HtmlPiece(self._html.runs[number], range(number, number + 1), ()) for number in runs])

    def of_pieces(self, pieces: list[HtmlPiece], may_be_the_theme: bool = False, language: str | None = None) -> str:
        """Return the Markdown of some pieces. `language` is that of the code block that they replace."""
        from mdsel_ext.parsing.from_html import to_markdown

        markup = "".join(self._html_of(list(group)) for _, group in groupby(pieces, _list_of))
        if may_be_the_theme and pieces and not self._html.is_exact:
            markup = _ARTICLE.sub("", markup)  # These are the theme's list of other pages.
            markup = markup if any(self._html.keys[: pieces[0].runs.start]) else _THEME_TITLE.sub("", markup, count=1)
        else:  # The converter takes these elements for parts of the theme.
            markup = re.sub(r"(?i)<(/?)(?:aside|footer|form)\b", r"<\1div", markup)
        if language:
            markup = f'<div class="language-{escape(language)}">{markup}</div>'
        markup = restore_syntax(markup, self._footnotes)
        if "<dt" not in markup:  # A description without a term would make the paragraph before it a term.
            markup = re.sub(r"<(/?)dd\b", r"<\1div", markup)
        return to_markdown(relink_html(markup, partial(as_in_source, self._page)))

    def _html_of(self, pieces: list[HtmlPiece]) -> str:
        """Return the HTML of pieces that are either items of one list, or no items."""
        html, parts = self._html.html, []
        for part, _, _ in pieces:
            if isinstance(part, TextRun):
                tag = "pre" if part.element.tag == "pre" else "p"
                parts.append(f"<{tag}>{html[part.start : part.end]}</{tag}>")
            else:
                label = f"<summary>{html[part.label.start : part.label.end]}</summary>" if part.label else ""
                parts.append(label + self._html.with_end_tags(part))
        first, the_list = pieces[0].part, _list_of(pieces[0])
        if the_list and isinstance(first, HtmlElement):
            start = the_list.attributes.get("start", "1")
            number = first.item_number + (int(start) - 1 if start.isdecimal() else 0)
            return f'<{the_list.tag} start="{number}">{"".join(parts)}</{the_list.tag}>'
        return "".join(parts)


def _list_of(piece: HtmlPiece) -> HtmlElement | None:
    return piece.containers[-1] if piece.is_item else None
