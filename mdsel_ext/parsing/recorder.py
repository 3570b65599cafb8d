"""The hooks in a Markdown instance that watch a conversion, and the Page that comes of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor

from mdsel_ext import upstream
from mdsel_ext.assembling.assemble import assemble
from mdsel_ext.assembling.code import read_code
from mdsel_ext.assembling.draft import Draft
from mdsel_ext.assembling.place import place
from mdsel_ext.files import with_line_feeds
from mdsel_ext.model.page import Page, Provenance
from mdsel_ext.model.source import Source
from mdsel_ext.parsing import critic
from mdsel_ext.parsing.align import Alignment
from mdsel_ext.parsing.annotate import annotate
from mdsel_ext.parsing.generated import expand_generated
from mdsel_ext.parsing.origins import SnippetTracker, number_lines
from mdsel_ext.parsing.rendering import LiveRendering
from mdsel_ext.parsing.stash import Stash
from mdsel_ext.parsing.structure import Structure
from mdsel_ext.parsing.trace import Trace
from mdsel_ext.text.front_matter import broken_header
from mdsel_ext.text.html import escape

# The name of the preprocessor after which the source is complete, but for its embeds.
SOURCE_HOOK = "mdsel_source"
ALL_HAVE_ONE_LINE = "so all that they became has the first one's number."


@dataclass
class Recording:
    """One conversion: its source so far, and in the end its page, which renders from the live tree."""

    source: Source
    words: str
    attributes: str = "none"
    on_descent: Callable[[list[Element]], None] | None = None  # given the parents of the open `parseBlocks` calls
    with_pins: bool = False  # whether they are among the attributes

    page: Page | None = None
    has_foreign_text: bool = False  # from an unknown extension, and so perhaps from files that no one tracks
    meta_lines: list[str] = field(default_factory=list)  # those that the extension `meta` has yet to take
    snippets: SnippetTracker | None = None
    alignment: Alignment | None = None
    trace: Trace | None = None
    with_ids: set[Element] = field(default_factory=set)


class _OnLines(Preprocessor):
    def __init__(self, recorder: "Recorder", hook: Callable[[Recording, list[str]], list[str]]) -> None:
        self._recorder, self._hook = recorder, hook

    def run(self, lines: list[str]) -> list[str]:
        recording = self._recorder.current
        # Some extensions run the preprocessors again on parts of the page.
        return self._hook(recording, lines) if recording and not recording.trace else lines


class _OnTree(Treeprocessor):
    def __init__(self, recorder: "Recorder", hook: Callable[[Recording, Element], None]) -> None:
        self._recorder, self._hook = recorder, hook

    def run(self, root: Element) -> None:
        recording = self._recorder.current
        if recording and not recording.page:
            self._hook(recording, root)


class Recorder:
    """It does nothing outside `recording`."""

    def __init__(self, md: Markdown) -> None:
        self.current: Recording | None = None
        self._md = md
        self._blocks = upstream.BlockLoop(md)
        self.on_lines(self._before_includes, "mdsel_before_includes", upstream.BEFORE_INCLUDES)
        self.on_lines(self._after_includes, SOURCE_HOOK, upstream.AFTER_INCLUDES)
        self.on_lines(self._before_blocks, "mdsel_align", upstream.BEFORE_BLOCKS)
        self.on_tree(self._before_toc, "mdsel_given_ids", upstream.BEFORE_TOC)
        self.on_tree(self._finish, "mdsel", upstream.AFTER_TREE)

    def on_lines(self, hook: Callable[[Recording, list[str]], list[str]], name: str, priority: float) -> None:
        self._md.preprocessors.register(_OnLines(self, hook), name, priority)

    def on_tree(self, hook: Callable[[Recording, Element], None], name: str, priority: float) -> None:
        self._md.treeprocessors.register(_OnTree(self, hook), name, priority)

    @contextmanager
    def recording(self, recording: Recording | None) -> Iterator[None]:
        """None leaves a conversion unrecorded, even inside another."""
        outer, self.current = self.current, recording
        outer_watcher = self._blocks.watch(None)
        try:
            yield
        finally:
            self.current = outer
            self._blocks.watch(outer_watcher)

    def page_of(self, recording: Recording) -> Page:
        """Python-Markdown runs no processor on a blank page, so that is made here."""
        if recording.page:
            return recording.page
        source = recording.source._replace(lines=[], origins=[], body_stop=0)
        blank = Page(source, (), "", recording.words, self._md.tab_length)
        page, drafts = assemble(blank, Draft("document", first=0, last=-1), str)
        render = partial(LiveRendering, self._md, Element(self._md.doc_tag), Stash(self._md), drafts, {})
        return page._replace(provenance=Provenance(render))

    def _before_includes(self, recording: Recording, lines: list[str]) -> list[str]:
        source, text = recording.source, "\n".join(lines)
        if "\r" in text:
            lines = with_line_feeds(text).split("\n")
        if problem := broken_header(text):
            source = source.with_warnings(problem)
        recording.source = _with_rewritten_lines(recording, source, lines)
        if "snippet" not in self._md.preprocessors:
            return lines
        recording.snippets = SnippetTracker(recording.source)
        return recording.snippets.tag()

    def _after_includes(self, recording: Recording, lines: list[str]) -> list[str]:
        if recording.snippets:
            source = recording.snippets.untag(recording.source, lines)
        else:
            source = _with_rewritten_lines(recording, recording.source, lines)
        if "meta" in self._md.preprocessors:
            count = len(source.lines) - len(self._md.preprocessors["meta"].run(list(source.lines)))
            recording.meta_lines = list(source.lines[:count])
            source = source._replace(
                header=source.header + "".join(f"{line}\n" for line in recording.meta_lines),
                lines=source.lines[count:],
                origins=source.origins[count:],
                body_stop=max(source.body_stop - count, 0),
            )
        recording.source = source
        return [*recording.meta_lines, *source.lines]

    def _before_blocks(self, recording: Recording, lines: list[str]) -> list[str]:
        md = self._md
        stash, critic_mode = md.htmlStash.rawHtmlBlocks, upstream.critic_mode(md)
        recording.alignment = Alignment(recording.source.lines, lines, stash, critic_mode, md.tab_length)
        recording.trace = Trace(md, recording.alignment, recording.on_descent)
        self._blocks.watch(recording.trace)
        return lines

    def _before_toc(self, recording: Recording, root: Element) -> None:
        recording.with_ids = set(root.iterfind(".//*[@id]"))

    def _finish(self, recording: Recording, root: Element) -> None:
        md, alignment, trace = self._md, recording.alignment, recording.trace
        if alignment is None or trace is None:
            return
        self._blocks.watch(None)
        stash = Stash(md)
        structure = Structure(md, root, stash, alignment, trace, recording.with_ids)
        page = Page(recording.source, (), "", recording.words, md.tab_length, trace.definitions, upstream.has_math(md))
        page = page._replace(skipped_lines=sorted(alignment.skipped_lines), inline_rules=upstream.inline_rules(md))
        place(page, structure.document, structure.footnotes)
        if trace.generated:
            page = expand_generated(page, structure.document, stash, structure.text)
        if alignment.has_foreign_text or trace.generated:
            recording.has_foreign_text = True
        page, drafts = assemble(page, structure.document, self._code_reader(page, structure))
        render = partial(LiveRendering, md, root, stash, drafts, structure.split_paragraphs)
        recording.page = page._replace(provenance=Provenance(render))
        if recording.attributes != "none":
            annotate(md, stash, page, drafts, recording.attributes == "headings", recording.with_pins)

    def _code_reader(self, page: Page, structure: Structure) -> Callable[[Draft], str]:
        has_critic, has_codehilite = upstream.critic_mode(self._md) is not None, upstream.has_codehilite(self._md)

        def code_text(draft: Draft) -> str:
            body = read_code(page, draft, has_codehilite)
            if body is not None and not (has_critic and critic.OPENING.search(body)):
                return body
            piece = draft.markup[0]
            return structure.text.of_code(piece if isinstance(piece, str) else escape("".join(piece.itertext())))

        return code_text


def _with_rewritten_lines(recording: Recording, source: Source, lines: list[str]) -> Source:
    """The source, after whatever plugins, macros or unknown preprocessors made these lines of it."""
    if lines == source.lines:
        return source
    recording.has_foreign_text = True
    indexes, guesses = number_lines(source.lines, lines)
    origins = [source.origins[index] for index in indexes]
    for first, last in ((source.origins[guess[0]], source.origins[guess[-1]]) for guess in guesses):
        source = source.with_warnings(f"lines {first} to {last} were rewritten together, {ALL_HAVE_ONE_LINE}")
    return source._replace(lines=lines, origins=origins, body_stop=len(lines))
