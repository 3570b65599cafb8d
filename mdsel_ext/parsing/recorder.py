"""The hooks in a Markdown instance that watch a conversion, and the Page that comes of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import InlineProcessor, Treeprocessor

from mdsel_ext.assembling.assemble import assemble
from mdsel_ext.assembling.code import read_code
from mdsel_ext.assembling.draft import Draft
from mdsel_ext.assembling.place import Placement
from mdsel_ext.errors import MdselError
from mdsel_ext.files import clean_text
from mdsel_ext.model.page import Page
from mdsel_ext.parsing import critic
from mdsel_ext.parsing.align import Alignment
from mdsel_ext.parsing.annotate import annotate
from mdsel_ext.parsing.generated import expand_generated
from mdsel_ext.parsing.origins import SnippetTracker, number_lines
from mdsel_ext.parsing.rendering import LiveRendering
from mdsel_ext.parsing.stash import Stash
from mdsel_ext.parsing.structure import Structure
from mdsel_ext.parsing.trace import Trace
from mdsel_ext.parsing.visible import escape
from mdsel_ext.text.front_matter import header_of

SOURCE_HOOK = "mdsel_source"


@dataclass
class Conversion:
    """What is to be recorded, and what has been so far."""

    page: Page
    body: str | None  # the file's text after its front matter; None if the page has its source already
    attributes: str = "none"
    expand_embeds: Callable[[Page], None] | None = None
    on_descent: Callable[[list[Element]], None] | None = None  # given the parents of the open `parseBlocks` calls
    on_blocks: Callable[[Markdown, Element], None] | None = None  # given the tree before inline parsing

    written: dict[int, str] = field(default_factory=dict)  # the lines that snippets may swallow, by number
    snippets: SnippetTracker | None = None
    alignment: Alignment | None = None
    trace: Trace | None = None
    with_ids: set[Element] = field(default_factory=set)


def split_header(file_text: str, body: str) -> tuple[str, str]:
    """The front matter and the rest of a file of which a host converts `body`, perhaps after plugins changed it."""
    file_text = clean_text(file_text)
    if file_text.endswith(body):
        return file_text[: len(file_text) - len(body)], body
    try:
        header = header_of(file_text, key_values=True)
    except MdselError:
        header = ""
    return header, file_text[len(header) :]


class _OnLines(Preprocessor):
    def __init__(self, recorder: Recorder, hook: Callable[[Conversion, list[str]], list[str]]) -> None:
        self._recorder, self._hook = recorder, hook

    def run(self, lines: list[str]) -> list[str]:
        conversion = self._recorder.conversion
        # Some extensions run the preprocessors again on parts of the page.
        return self._hook(conversion, lines) if conversion and not conversion.trace else lines


class _OnTree(Treeprocessor):
    def __init__(self, recorder: Recorder, hook: Callable[[Conversion, Element], None]) -> None:
        self._recorder, self._hook = recorder, hook

    def run(self, root: Element) -> None:
        if self._recorder.conversion:
            self._hook(self._recorder.conversion, root)


class Recorder:
    """It does nothing while `conversion` is None."""

    def __init__(self, md: Markdown) -> None:
        self.md = md
        self.conversion: Conversion | None = None
        self._registries: dict[InlineProcessor, Any] = {}
        # Snippets run at 32, and critic, the first to rewrite what the author wrote, at 31.1.
        md.preprocessors.register(_OnLines(self, self._before_includes), "mdsel_before_includes", 32.01)
        md.preprocessors.register(_OnLines(self, self._after_includes), SOURCE_HOOK, 31.9)
        md.preprocessors.register(_OnLines(self, self._before_parsing), "mdsel_align", -1000)
        md.treeprocessors.register(_OnTree(self, self._before_inline), "mdsel_before_inline", 20.0001)
        # After attr_list (8), and before toc (5) makes up the ids that authors did not give.
        md.treeprocessors.register(_OnTree(self, self._before_toc), "mdsel_given_ids", 5.5)
        # After toc, tab slugs (4) and unescape (0). mkdocstrings breaks if attributes appear any earlier.
        md.treeprocessors.register(_OnTree(self, self._finish), "mdsel", -1)
        md.parser.parseBlocks = self._parse_blocks  # type: ignore[method-assign]

    def _parse_blocks(self, parent: Element, blocks: list[str]) -> None:
        """`BlockParser.parseBlocks`, watched. A wrapper would deepen the stack, and so limit how deep pages nest."""
        trace = self.conversion and self.conversion.trace
        if trace:
            trace.enter(parent, blocks)
        processors = trace.processors if trace else list(self.md.parser.blockprocessors)
        while blocks:
            for processor in processors:
                if processor.test(parent, blocks[0]) and processor.run(parent, blocks) is not False:
                    break
            if trace:
                trace.step(blocks, processor)
        if trace:
            trace.leave()

    def _before_includes(self, conversion: Conversion, lines: list[str]) -> list[str]:
        page, text = conversion.page, "\n".join(lines)
        if "\r" in text:
            lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        written = (conversion.body or "").replace("\r\n", "\n").replace("\r", "\n").split("\n")
        page.origins = number_lines(written, lines, page.header.count("\n") + 1)
        # Text from an unknown preprocessor may come from files that no one tracks.
        page.cacheable &= written == lines
        page.source = lines
        if "snippet" not in self.md.preprocessors:
            return lines
        if "8<-" in text:
            conversion.written = dict(zip(page.origins, lines, strict=True))
        conversion.snippets = SnippetTracker(lines, page.origins, "8<-" in text)
        return conversion.snippets.tag()

    def _after_includes(self, conversion: Conversion, lines: list[str]) -> list[str]:
        page = conversion.page
        if conversion.body is None:
            return lines
        if conversion.snippets:
            lines, page.origins = conversion.snippets.untag(lines)
        elif lines != page.source:
            page.origins, page.cacheable = number_lines(page.source, lines, page.origins[0]), False
        header = []
        if "meta" in self.md.preprocessors:
            header = lines[: len(lines) - len(self.md.preprocessors["meta"].run(list(lines)))]
            page.header += "".join(f"{line}\n" for line in header)
        for number in page.origins if conversion.written else ():
            conversion.written.pop(number, None)
        page.source, page.origins = lines[len(header) :], page.origins[len(header) :]
        page.body_stop = len(page.origins) - page.origins.count(0)
        if conversion.expand_embeds:
            conversion.expand_embeds(page)
        return header + page.source

    def _before_parsing(self, conversion: Conversion, lines: list[str]) -> list[str]:
        stash = self.md.htmlStash.rawHtmlBlocks
        conversion.alignment = Alignment(conversion.page.source, lines, stash, self._critic_mode(), self.md.tab_length)
        conversion.trace = Trace(self.md, conversion.alignment, conversion.on_descent)
        return lines

    def _critic_mode(self) -> str | None:
        processor: Any = self.md.preprocessors["critic"] if "critic" in self.md.preprocessors else None
        return str(processor.config["mode"]) if processor else None

    def _before_inline(self, conversion: Conversion, root: Element) -> None:
        if conversion.on_blocks:
            conversion.on_blocks(self.md, root)
        # An inline processor indexes its registry once for each pattern and text. A list gives the same
        # patterns faster, which wins back much of the time that recording takes.
        for inline in self.md.treeprocessors:
            if type(inline) is InlineProcessor:
                vars(inline)["inlinePatterns"] = list(self._registries.setdefault(inline, inline.inlinePatterns))

    def _before_toc(self, conversion: Conversion, root: Element) -> None:
        while self._registries:
            inline, registry = self._registries.popitem()
            inline.inlinePatterns = registry
        conversion.with_ids = set(root.iterfind(".//*[@id]"))

    def _finish(self, conversion: Conversion, root: Element) -> None:
        page, alignment, trace = conversion.page, conversion.alignment, conversion.trace
        if alignment is None or trace is None:
            return
        self.conversion = None
        stash = Stash(self.md)
        structure = Structure(self.md, root, stash, alignment, trace, conversion.with_ids)
        page.definitions, page.has_math = trace.definitions, "arithmatex-inline" in self.md.inlinePatterns
        page.cacheable &= not (alignment.foreign or trace.generated)
        Placement(page, structure.document, structure.footnotes)
        if trace.generated:
            page.has_generated_content = True
            drafts = [structure.document]
            for draft in drafts:
                drafts += draft.children()
            expand_generated(page, drafts, stash, structure.text)

        has_critic = self._critic_mode() is not None
        codehilite = any(
            type(extension).__name__ == "CodeHiliteExtension" for extension in self.md.registeredExtensions
        )

        def code_text(draft: Draft) -> str:
            body = read_code(page, draft, codehilite)
            if body is not None and not (has_critic and critic.OPENING.search(body)):
                return body
            piece = draft.markup[0]
            return structure.text.of_code(piece if isinstance(piece, str) else escape("".join(piece.itertext())))

        unused_lines = sorted(number for number, line in conversion.written.items() if line.strip())
        drafts = assemble(page, structure.document, code_text, unused_lines)
        rendering = LiveRendering(self.md, root, stash, page, drafts, structure.split_paragraphs)
        page.render = lambda: rendering
        if conversion.attributes != "none":
            annotate(self.md, stash, page, drafts, conversion.attributes == "headings")

    def finish_blank(self, page: Page) -> None:
        """Python-Markdown runs no processor on a blank page."""
        page.source, page.origins, page.body_stop, page.blocks = [], [], 0, []
        drafts = assemble(page, Draft("document", first=0, last=-1), str, [])
        rendering = LiveRendering(self.md, Element(self.md.doc_tag), Stash(self.md), page, drafts, {})
        page.render = lambda: rendering
