"""Watch a conversion through hooks in the Markdown instance, and build a Page from what they see.

The hooks run in this order:

1. `_before_includes` and `_after_includes` work out the source and its line numbers (`origins.py`).
2. `_before_blocks` aligns the parser's input with the source (`align.py`), and starts tracing the parser (`trace.py`).
3. `_before_toc` notes which elements have ids and URLs before the toc extension generates more.
4. `_finish` reads the tree into drafts, which are blocks under construction (`structure.py`). It then turns the drafts
   into the Page (`assembling/`).

The "source" is the page's Markdown as a `Source`, whose `origins` are its line numbers in the file. The "stash" is
Python-Markdown's list of finished HTML, such as rendered fences.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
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
from mdsel_ext.parsing.computed import ComputedContent
from mdsel_ext.parsing.fences import unparsed_fence_warnings
from mdsel_ext.parsing.generated import expand_generated
from mdsel_ext.parsing.links import UrlAttributes, rendered_links, url_attributes
from mdsel_ext.parsing.origins import SnippetTracker, number_lines
from mdsel_ext.parsing.rendering import LiveRendering
from mdsel_ext.parsing.stash import Stash
from mdsel_ext.parsing.structure import Structure
from mdsel_ext.parsing.trace import Trace
from mdsel_ext.parsing.tree_changes import TreeChanges
from mdsel_ext.text.front_matter import front_matter_warning
from mdsel_ext.text.html import escape

# The name of the preprocessor after which the source is complete, except for its embeds.
SOURCE_HOOK = "mdsel_source"
# The end of the warning about rewritten lines. The extension recognises it, and logs that warning at a lower level.
REWRITTEN_LINES_SUFFIX = "so all blocks there are reported at the first of those lines. Only line numbers are affected."


@dataclass
class Recording:
    """The options of one conversion, and what the hooks have found so far. The last hook sets `page`."""

    source: Source
    words: str  # how words are counted
    attributes: str = "none"  # which blocks get `data-mdsel` attributes: "all", "headings" or "none"
    on_descent: Callable[[list[Element]], None] | None = None  # called with the parents of the open `parseBlocks` calls
    with_pins: bool = False  # whether the attributes include pins

    page: Page | None = None
    has_foreign_text: bool = False  # whether an unknown extension changed the text, perhaps from untracked files
    meta_lines: list[str] = field(default_factory=list)  # the lines that the `meta` extension will remove
    snippets: SnippetTracker | None = None
    alignment: Alignment | None = None
    trace: Trace | None = None
    tree_changes: TreeChanges = field(default_factory=TreeChanges)
    with_ids: set[Element] = field(default_factory=set)  # the elements that had an id before toc ran
    urls: UrlAttributes = field(default_factory=dict)  # the URLs before the host rewrote them


class _OnLines(Preprocessor):
    """A preprocessor that calls a hook while a conversion is being recorded."""

    def __init__(self, recorder: "Recorder", hook: Callable[[Recording, list[str]], list[str]]) -> None:
        self._recorder, self._hook = recorder, hook

    def run(self, lines: list[str]) -> list[str]:
        recording = self._recorder.current
        # Some extensions run the preprocessors again on parts of the page. By then, tracing has started.
        return self._hook(recording, lines) if recording and not recording.trace else lines


class _OnTree(Treeprocessor):
    """A treeprocessor that calls a hook while a conversion is being recorded."""

    def __init__(self, recorder: "Recorder", hook: Callable[[Recording, Element], None]) -> None:
        self._recorder, self._hook = recorder, hook

    def run(self, root: Element) -> None:
        recording = self._recorder.current
        if recording and not recording.page:
            self._hook(recording, root)


class Recorder:
    """The hooks in one Markdown instance. They do nothing outside a `with recorder.recording(...)` block."""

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
        """Register a hook as a preprocessor."""
        self._md.preprocessors.register(_OnLines(self, hook), name, priority)

    def on_tree(self, hook: Callable[[Recording, Element], None], name: str, priority: float) -> None:
        """Register a hook as a treeprocessor."""
        self._md.treeprocessors.register(_OnTree(self, hook), name, priority)

    @contextmanager
    def recording(self, recording: Recording | None) -> Iterator[None]:
        """Record the conversion inside the `with` block. Pass None to leave it unrecorded, even inside another."""
        outer, self.current = self.current, recording
        outer_watcher = self._blocks.watch(None)
        try:
            with recording.tree_changes.watching(self._md) if recording else nullcontext():
                yield
        finally:
            self.current = outer
            self._blocks.watch(outer_watcher)

    def page_of(self, recording: Recording) -> Page:
        """Return the recorded page. Build an empty one if the text was blank, as no hook runs in that case."""
        if recording.page:
            return recording.page
        source = recording.source._replace(lines=[], origins=[], body_stop=0)
        blank = Page(source, (), "", recording.words, self._md.tab_length)
        page, drafts = assemble(blank, Draft("document", first=0, last=-1), code_text=lambda _: "")
        render = partial(LiveRendering, self._md, Element(self._md.doc_tag), Stash(self._md), drafts, {})
        return page._replace(provenance=Provenance(render))

    def _before_includes(self, recording: Recording, lines: list[str]) -> list[str]:
        """Update the source with what plugins and earlier preprocessors changed, and warn about bad front matter.

        If `pymdownx.snippets` is enabled, return the lines tagged with their indexes, to see what it includes where.
        """
        source, text = recording.source, "\n".join(lines)
        if "\r" in text:
            lines = with_line_feeds(text).split("\n")
        if problem := front_matter_warning(text):
            source = source.with_warnings(problem)
        recording.source = _with_rewritten_lines(recording, source, lines)
        if "snippet" not in self._md.preprocessors:
            return lines
        recording.snippets = SnippetTracker(recording.source)
        return recording.snippets.tag()

    def _after_includes(self, recording: Recording, lines: list[str]) -> list[str]:
        """Update the source with the expanded snippets, and move the `meta` extension's lines into its header."""
        if recording.snippets:
            source = recording.snippets.untag(recording.source, lines)
        else:
            source = _with_rewritten_lines(recording, recording.source, lines)
        if "meta" in self._md.preprocessors:
            # Run `meta` on a copy, to count the lines that it will remove from the top.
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
        """Align the preprocessed lines with the source, and start tracing the block parser."""
        md = self._md
        stash, critic_mode = md.htmlStash.rawHtmlBlocks, upstream.critic_mode(md)
        recording.alignment = Alignment(recording.source.lines, lines, stash, critic_mode, md.tab_length)
        recording.trace = Trace(md, recording.alignment, recording.on_descent)
        recording.tree_changes.parsed = recording.trace.starts
        self._blocks.watch(recording.trace)
        return lines

    def _before_toc(self, recording: Recording, root: Element) -> None:
        recording.with_ids = set(root.iterfind(".//*[@id]"))
        recording.urls = url_attributes(root)

    def _finish(self, recording: Recording, root: Element) -> None:
        """Build the page from the finished tree, and add the `data-mdsel` attributes if they are wanted."""
        md, alignment, trace = self._md, recording.alignment, recording.trace
        if alignment is None or trace is None:
            return
        self._blocks.watch(None)
        stash = Stash(md)
        structure = Structure(md, root, stash, alignment, trace, recording.with_ids)
        page = Page(
            recording.source,
            blocks=(),  # `assemble` fills in the blocks and the text.
            text="",
            words=recording.words,
            tab=md.tab_length,
            definitions=trace.definitions,
            has_math=upstream.has_math(md),
            skipped_lines=sorted(alignment.skipped_lines),
            inline_rules=upstream.inline_rules(md),
        )
        place(page, structure.document, structure.footnotes)
        if trace.generated:
            page = expand_generated(page, structure.document, stash, structure.text)
        if alignment.has_foreign_text or trace.generated:
            recording.has_foreign_text = True
        page, drafts = assemble(page, structure.document, self._code_reader(page, structure))
        render = partial(LiveRendering, md, root, stash, drafts, structure.split_paragraphs)
        warnings = [*page.warnings, *unparsed_fence_warnings(page)]
        links = rendered_links(root, recording.urls, stash, drafts, alignment.fences)
        computed = ComputedContent(md, stash, trace, recording.tree_changes, page, drafts)
        recording.page = page._replace(
            warnings=warnings,
            rendered_links=links,
            computed_blocks=computed.blocks(),
            dropped_lines=computed.dropped_lines(),
            late_lines=computed.late_lines(),
            provenance=Provenance(render),
        )
        if recording.attributes != "none":
            annotate(md, stash, page, drafts, recording.attributes == "headings", recording.with_pins)

    def _code_reader(self, page: Page, structure: Structure) -> Callable[[Draft], str]:
        """Return a function that returns a code block's text.

        The text comes from the source. If the source does not show it, or critic edited it, it comes from the HTML.
        """
        has_critic, has_codehilite = upstream.critic_mode(self._md) is not None, upstream.has_codehilite(self._md)

        def code_text(draft: Draft) -> str:
            body = read_code(page, draft, has_codehilite)
            if body is not None and not (has_critic and critic.OPENING.search(body)):
                return body
            code = draft.markup[0]  # either a placeholder for stashed HTML, or a `<pre>` element
            return structure.text.of_code(code if isinstance(code, str) else escape("".join(code.itertext())))

        return code_text


def _with_rewritten_lines(recording: Recording, source: Source, lines: list[str]) -> Source:
    """Return `source` with `lines`, which plugins, macros or unknown preprocessors may have rewritten.

    Add a warning for each range of lines whose new line numbers are a guess.
    """
    if lines == source.lines:
        return source
    recording.has_foreign_text = True
    indexes, guesses = number_lines(source.lines, lines)
    origins = [source.origins[index] for index in indexes]
    for guess in guesses:
        first, last = source.origins[guess[0]], source.origins[guess[-1]]
        source = source.with_warnings(f"a plugin or macro rewrote lines {first} to {last}, {REWRITTEN_LINES_SUFFIX}")
    return source._replace(lines=lines, origins=origins, body_stop=len(lines))
