"""Noticing that the pages or the nodes in a result would differ with `--github`."""

from collections.abc import Iterable, Sequence

from mdsel_ext.model.block import PART_TYPES, Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import GitHubDifferences, Match, OnePage, Pages, find, page_named
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.text.words import one_line

GITHUB_ADVICE = (
    "If the file is meant for GitHub, pass --github (github=True in Python). If not, pass --config or --no-config."
)


class GitHubNotice:
    """A collector of the places where a result would differ, which reports them all in one warning."""

    def __init__(self, matches: Iterable[Match] = ()) -> None:
        self._lines: dict[str, int] = {}  # The first such line of each file.
        for match in matches:
            self.add(match.page, match.block)

    def add(self, page: Page, block: Block | None = None) -> None:
        """Record a page, or one block of it, if GitHub shows other blocks there."""
        for line in page.differs_on_github or ():
            if block is None or block.parent is None or block.lines[0] <= line <= block.lines[1]:
                self.add_line(page.provenance.file_path or page.file, line)
                return

    def add_line(self, file: str, line: int) -> None:
        self._lines.setdefault(file, line)

    def add_lookup(self, pages: Pages, selector: Selector, found: Sequence[Match], only_markdown: bool = False) -> None:
        """Record the first page in which a selector would match other content than `found`.

        With `only_markdown`, the result shows nothing of a match but its Markdown.
        """
        first, has_parts = selector.segments[0], any(segment.kind in PART_TYPES for segment in selector.segments)

        def may_differ(differences: GitHubDifferences) -> bool:
            lines, names = differences
            if has_parts:  # Links and cells can differ where no block does.
                return True
            return (
                first.name in names if first.kind == "#" and not selector.pin else bool(lines or (names and not found))
            )

        if selector.namespace is None:
            searched = pages.maybe_for_github(may_differ)
        else:
            searched = filter(None, [found[0].page if found else page_named(pages, selector)])
        for page in searched:
            read = page.provenance.on_github
            if read and may_differ((page.differs_on_github or (), page.names_on_github)):
                theirs = find(OnePage(read()), selector._replace(namespace=None))
                ours = [match for match in found if match.page.namespace == page.namespace]
                if [_result(match, only_markdown) for match in ours] != [_result(m, only_markdown) for m in theirs]:
                    start = min(match.block.lines[0] for match in (*ours, *theirs))
                    line = next((line for line in page.differs_on_github or () if line >= start), start)
                    self.add_line(page.provenance.file_path or page.file, line)
                    return

    def warnings(self) -> list[str]:
        """Return a list with the one warning, or an empty list if nothing was recorded."""
        if not self._lines:
            return []
        file, line = next(iter(self._lines.items()))
        others = f" and {len(self._lines) - 1} more" if len(self._lines) > 1 else ""
        return [f"{file}:{line}: GitHub reads this file{others} differently, which changes the result. {GITHUB_ADVICE}"]


def _result(match: Match, only_markdown: bool) -> object:
    page, block, _ = match
    if only_markdown:
        return page.markdown_of(block)
    inside = [(inner.path, inner.type) for inner in (block, *page.descendants(block))]
    return page.markdown_of(block), one_line(page.text_of(block)), inside
