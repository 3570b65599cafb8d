"""Deciding which link, footnote and abbreviation definitions go with moved text, and which need new labels."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from mdsel_ext.dialects import marks
from mdsel_ext.dialects.marks import Mark, Run
from mdsel_ext.editing.definitions import key_of
from mdsel_ext.editing.editable import EditablePage
from mdsel_ext.editing.sections.arguments import SectionMove
from mdsel_ext.errors import MdselError
from mdsel_ext.excerpts.relink import Edit
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.parts.links import blocks_by_line
from mdsel_ext.parts.scanning import labels_in, marked_runs
from mdsel_ext.text.margins import definition_margin
from mdsel_ext.text.words import one_line

_INLINE_LINK_TEXT = re.compile(r"\[[^\[\]]*\]\(")


class Definitions:
    """What happens to the definitions of the source page, when the lines `extent` of its file are moved.

    Attributes:
        going: The definitions that the destination needs.
        staying: Those that the source still needs. One that nothing uses goes or stays with the lines around it.
        edits: The replacements that give new labels to the moved text, by the index of their source line.
    """

    def __init__(self, move: SectionMove, editable: EditablePage, extent: range) -> None:
        self._move, self._editable, self._extent, page = move, editable, extent, move.source
        # The others are appended by an extension or for an embed, and so will be wherever they are needed.
        self.all = [definition for definition in page.definitions if definition.first < page.source.body_stop]
        self._marks = [(run, mark) for run in marked_runs(page, 0, page.source.lines) for mark in run.marks]
        self.going, self.staying = self._needed(in_extent=True), self._needed(in_extent=False)
        for item in filter(self._is_in_container, self.all):  # Removing it could change how its container is read.
            (self.going if self.is_in_extent(item.first) else self.staying).add(item)
        self.edits: dict[int, list[Edit]] = defaultdict(list)
        if move.stays_in_page:
            self.going = {item for item in self.all if self.is_in_extent(item.first) and item not in self.staying}
            self.staying = set(self.all) - self.going
        elif move.destination:
            self._settle_clashes(move.destination)
        if any(not self.is_in_extent(index) for index in page.directives):  # What a build adds there may use any.
            self.staying.update(item for item in self.all if not self.is_in_extent(item.first))

    def is_in_extent(self, index: int) -> bool:
        return self._editable.line_of(index) in self._extent

    def _is_in_container(self, definition: Definition) -> bool:
        """Return whether a link or an abbreviation is defined inside a list or a quote, and not inside a footnote."""
        page = self._move.source
        block = page.derived(blocks_by_line).get(definition.first)
        is_indented = not re.fullmatch(" {0,3}", definition_margin(page.source.lines[definition.first]))
        return is_indented and definition.kind != "footnote" and not (block and block.footnote_start() is not None)

    def _needed(self, in_extent: bool) -> set[Definition]:
        """Return the definitions that the moved text needs, or else those that the rest of the page needs."""
        page, own = self._move.source, set(self.all)
        uses: dict[Definition | None, set[Definition]] = defaultdict(set)  # By the footnote that has the use.
        used = set()
        for run, mark in self._marks:
            if mark.definition in own and mark.definition and mark.form != marks.DEFINITION:
                user = page.definition_at.get(run.first)
                if user != mark.definition:
                    used.add(mark.definition)
                if user in own or self.is_in_extent(run.first) == in_extent:
                    uses[user if user in own else None].add(mark.definition)
        for inner in self.all:  # A definition may be written inside a footnote, and goes where that goes.
            outer = page.definition_at.get(inner.first - 1)
            if outer and outer.last >= inner.last:
                uses[outer].add(inner)
        needed = uses[None] | {item for item in own - used if self.is_in_extent(item.first) == in_extent}
        waiting = list(needed)
        for definition in waiting:  # The list grows as footnotes turn out to use more definitions.
            waiting += uses[definition] - needed
            needed |= uses[definition]
        return needed

    def _settle_clashes(self, destination: Page) -> None:
        """Leave out the definitions that the destination has already, and relabel those whose labels it uses."""
        page, theirs = self._move.source, defaultdict(list)
        for definition in destination.definitions:
            theirs[_key(definition)].append(definition)
        in_use, clashing = _bracketed(destination), {}
        for definition in sorted(self.going, key=lambda item: item.first):
            namesakes, key = theirs.get(_key(definition), []), _key(definition)
            if namesakes and all(self._is_same(definition, destination, other) for other in namesakes):
                self.going.discard(definition)
            elif definition.kind == "abbreviation" and namesakes:
                message = f"The abbreviation {definition.label} has another meaning in {destination.file}, and a page "
                raise self._refusal(f"{message}can have only one. Make the two definitions the same.", definition.first)
            elif namesakes or key in in_use:
                clashing[key] = definition
        used = {_key(mark.definition) for _, mark in self._marks if mark.definition and mark.form != marks.DEFINITION}
        taken = {*theirs, *in_use, *map(_key, page.definitions), *_bracketed(page)}
        labels, numbers = {}, count(1)
        for key, definition in clashing.items():
            if definition.kind == "footnote" or key in used or key in in_use:  # `[//]: #` is a comment, and may repeat.
                labels[key] = next(
                    label for label in _new_labels(definition, numbers) if _key(definition, label) not in taken
                )
                taken.add(_key(definition, labels[key]))
        for run, mark in self._marks:
            if mark.definition and _key(mark.definition) in labels and self._is_going(run):
                self._relabel(run, mark, mark.definition, labels[_key(mark.definition)])

    def _is_same(self, definition: Definition, destination: Page, other: Definition) -> bool:
        """Return whether two definitions mean the same. A relative URL does so only from the same folder."""
        text, their_text = _content(self._move.source, definition), _content(destination, other)
        is_same_folder = posixpath.dirname(self._move.source.file) == posixpath.dirname(destination.file)
        is_same_url = re.match(r"<?(?:/|[\w+.-]+:)", text) or (is_same_folder and re.match(r"<?[^#\s]+\.\w", text))
        return text == their_text and (
            definition.kind == "abbreviation" or bool(definition.kind == "link" and is_same_url)
        )

    def _is_going(self, run: Run) -> bool:
        definition = self._move.source.definition_at.get(run.first)
        return definition in self.going if definition else self.is_in_extent(run.first)

    def _relabel(self, run: Run, mark: Mark, definition: Definition, label: str) -> None:
        """Give one use or definition a new label. The replacement is within one line, even if the old label is not."""
        start, end = mark.text if mark.form == marks.DEFINITION else mark.target
        if definition.kind == "footnote":
            text = f"^{label}"
        elif start < end:  # The author's spelling stays, and only gets the new ending.
            start = end = start + len(run.text[start:end].rstrip())
            text = label.removeprefix(definition.label)
        else:  # The link's text was its label too.
            text = f"[{label}]" if end == mark.span[1] else label
        index, line_start = run.first + run.text.count("\n", 0, start), run.text.rfind("\n", 0, start) + 1
        if self.is_in_extent(index) and not self._editable.is_written_here(index):
            problem = (
                f"{self._move.destination_file} uses the label {definition.label} too, and it cannot be changed here."
            )
            raise self._refusal(f"{problem} {self._editable.not_editable(index).message}", index)
        self.edits[index].append((start - line_start, end - line_start, text))

    def _refusal(self, message: str, index: int) -> MdselError:
        page = self._move.source
        return MdselError("NOT_EDITABLE", message, file=page.provenance.file_path, line=page.line_number(index))


def outermost(definitions: Iterable[Definition]) -> Iterator[Definition]:
    """Yield definitions in order, without those that are written inside one of the others."""
    last = -1
    for definition in sorted(definitions, key=lambda item: (item.first, -item.last)):
        if definition.first > last:
            last = definition.last
            yield definition


def _key(definition: Definition, label: str | None = None) -> str:
    """Return what identifies a definition in its page, if it had this label. Only abbreviations mind letter case."""
    renamed = definition._replace(label=label or definition.label)
    return f"*{renamed.label}" if definition.kind == "abbreviation" else key_of(renamed)


def _content(page: Page, definition: Definition) -> str:
    return one_line(" ".join(page.source.lines[definition.first : definition.last + 1]).split("]", 1)[1].lstrip(" :"))


def _bracketed(page: Page) -> set[str]:
    """Return each text in brackets that a new definition could turn into a reference."""
    lines = enumerate(page.source.lines)
    prose = "\n".join(line for index, line in lines if page.verbatim_line_types.get(index) != "block:code")
    return labels_in(page, _INLINE_LINK_TEXT.sub("", prose))


def _new_labels(definition: Definition, numbers: Iterator[int]) -> Iterator[str]:
    """Yield the labels to try: the next `numbers` for a numbered footnote, or else the old label with an ending."""
    if definition.kind == "footnote" and re.fullmatch("[0-9]{1,6}", definition.label):
        return map(str, numbers)
    return (f"{definition.label}-{number}" for number in count(2))
