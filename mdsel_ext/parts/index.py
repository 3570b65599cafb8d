"""A page's parts (its rows, cells, links and images) as nodes. Each type is found when it is first requested."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from threading import RLock

from mdsel_ext.model.block import Block, Part, PartContent, Place, order_of
from mdsel_ext.model.page import Page
from mdsel_ext.parts.links import PageLink, links_of
from mdsel_ext.parts.tables import TableLine, table_lines, trimmed
from mdsel_ext.text.margins import strip_margins
from mdsel_ext.text.words import count_words


class PartList:
    """A page's parts of one type, ordered by the number of their block and then by position in the source."""

    def __init__(self) -> None:
        self.all: list[Part] = []
        # For each part, the members of this list that are nested in it.
        self._inside_part: dict[Block, list[Part]] = defaultdict(list)

    def add(self, part: Part) -> None:
        self.all.append(part)
        ancestor = part.parent
        while isinstance(ancestor, Part):
            self._inside_part[ancestor].append(part)
            ancestor = ancestor.parent

    def under(self, scope: Block) -> tuple[Sequence[Part], range]:
        """Return a list of parts, and the range of indexes in that list of the parts inside `scope`.

        Returning a range avoids copying the list.
        """
        if isinstance(scope, Part):
            inside = self._inside_part.get(scope, [])
            return inside, range(len(inside))
        start, stop = (bisect_left(self.all, edge, key=lambda part: part.number) for edge in (scope.number, scope.stop))
        return self.all, range(start, stop)


class PartIndex:
    """A thread-safe cache of one page's parts. Use it through `parts_of`."""

    def __init__(self, page: Page) -> None:
        self.known: dict[str, PartList] = {}  # The parts that have been found so far, by type.
        self._page = page
        self._lines: dict[Block, list[TableLine]] = {}
        self._lock = RLock()

    def of(self, type: str) -> PartList:
        """Return the page's parts of one type, finding them on first use."""
        with self._lock:
            if type not in self.known:
                parts = PartList()
                if type == "row":
                    self._add_rows(parts)
                elif type == "cell":
                    self._add_cells(parts)
                else:
                    self._add_links(parts, type)
                self.known[type] = parts
            return self.known[type]

    def lines_of(self, table: Block) -> list[TableLine]:
        """Return the cached result of `table_lines` for a table."""
        if table not in self._lines:
            self._lines[table] = table_lines(self._page, table)
        return self._lines[table]

    def _add_rows(self, rows: PartList) -> None:
        """Add the body rows of every table to `rows`."""
        for table in self._page.blocks_of("block:table"):
            body_lines = self.lines_of(table)[2:]  # The header and the separator come first.
            body_rows = (table.rows or ())[1:]  # These are the cells' visible texts, which have no separator.
            for line, texts in zip(body_lines, body_rows, strict=False):
                start, end = (line.number, max(line.shift, 0)), (line.number, line.shift + len(line.text))
                content = PartContent(line.text, "\t".join(texts).strip(), start, end)
                self._add(rows, "row", table, texts[0], content)

    def _add_cells(self, cells: PartList) -> None:
        """Add one cell for each column of each row to `cells`. A short row gets empty cells at its end."""
        for row in self.of("row").all:
            table = self._page.blocks[row.number]
            position, visible_rows = row.first - table.first, table.rows or ()
            line = self.lines_of(table)[position]
            headings, texts = visible_rows[0], visible_rows[position - 1]  # `table.rows` lacks the separator line.
            for column, (heading, text) in enumerate(zip(headings, texts, strict=False)):
                if column < len(line.cells):
                    start, end = trimmed(line.text, line.cells[column])
                else:
                    start = end = len(line.text)
                places = (line.number, line.shift + start), (line.number, line.shift + end)
                self._add(cells, "cell", row, heading, PartContent(line.text[start:end], text, *places))

    def _add_links(self, parts: PartList, type: str) -> None:
        """Add every link or every image to `parts`, as a child of the innermost link, cell or block around it."""
        of_type = (link for link in links_of(self._page) if link.kind == type)
        for link in sorted(of_type, key=lambda link: link.block.number):
            outer_link = self._enclosing("link", link) if type == "image" else None
            parent = outer_link or self._enclosing("cell", link) or link.block
            markdown = self._markdown_between(link.block, link.start, link.end)
            self._add(parts, type, parent, link.text, PartContent(markdown, link.text, link.start, link.end, link.url))

    def _enclosing(self, type: str, link: PageLink) -> Part | None:
        """Return the part of this type that contains the link or image, if any."""
        if type == "cell" and link.block.type != "block:table":
            return None
        parts = self.of(type).all
        # Only the last part that starts at or before the link can contain it.
        index = bisect_right(parts, (link.block.number, link.start), key=order_of) - 1
        is_inside = index >= 0 and parts[index].number == link.block.number and link.end <= parts[index].content.end
        return parts[index] if is_inside else None

    def _markdown_between(self, block: Block, start: Place, end: Place) -> str:
        """Return the source from `start` to `end`, without the indentation and `>` of `block` and its containers."""
        (first, start_column), (last, end_column) = start, end
        lines = list(self._page.source.lines[first : last + 1])
        lines[-1] = lines[-1][:end_column]
        margins = block.margins()
        if block.margin:
            margins.append((block.margin, block.first))
        rest = (strip_margins(line, index, margins, self._page.tab) for index, line in enumerate(lines[1:], first + 1))
        return "\n".join([lines[0][start_column:], *rest])

    def _add(self, parts: PartList, type: str, parent: Block, title: str, content: PartContent) -> None:
        """Create a part under `parent`, and append it to `parts`."""
        (first, _), (last, _) = content.start, content.end
        file_lines = self._page.source.origins
        _, earlier_siblings = parts.under(parent)
        part = Part(
            parent.number,
            parent,
            type,
            stop=parent.number,
            path=f"{parent.path}/{type}[{len(earlier_siblings)}]",
            word_count=count_words(content.text, self._page.words),
            title=title,
            first=first,
            last=last,
            lines=(file_lines[first], file_lines[last]),
        )
        parts.add(part.with_content(content, len(parts.all)))


def parts_of(page: Page, type: str) -> PartList:
    """Return the page's parts of one type: `row`, `cell`, `link` or `image`."""
    return page.derived(PartIndex).of(type)
