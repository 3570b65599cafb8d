"""Parse pages outside a build, within the limits, and without highlighting code unless HTML is needed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from markdown import Markdown
from markdown.preprocessors import Preprocessor

from mdsel_ext import upstream
from mdsel_ext.dependencies import Dependencies
from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import LOOSE_FENCES, Page
from mdsel_ext.model.source import Source
from mdsel_ext.parsing.fences import simple_headers
from mdsel_ext.parsing.guards import SnippetGuard, check_blocks, check_indentation, check_parser_depth
from mdsel_ext.parsing.recorder import SOURCE_HOOK, Recorder, Recording


class Parser:
    """A private Markdown instance that converts a page in two steps, so that embeds can be expanded in between.

    Call `expand_includes` and then `parse`. `words` says how words are counted. If `folder` is given, snippets must be
    inside it. A `plain` parser skips highlighting, so it is faster, but its HTML differs from the site's.
    """

    def __init__(self, md: Markdown, words: str, folder: str | None, plain: bool) -> None:
        self.has_attr_list = "attr_list" in md.treeprocessors
        self.has_meta = "meta" in md.preprocessors
        md.preprocessors.deregister("meta", strict=False)  # The caller has already split off the front matter.
        self._md = md
        self._words = words
        self._recorder = Recorder(md)
        self._recorder.on_tree(lambda _, root: check_blocks(md, root), "mdsel_limits", upstream.BEFORE_INLINE)
        self._snippets = SnippetGuard(md, folder) if "snippet" in md.preprocessors else None
        if plain:
            upstream.skip_decoration(md)

    def reset(self) -> None:
        self._md.reset()

    def expand_includes(self, source: Source, dependencies: Dependencies, text: str | None) -> Source:
        """Run snippets and the preprocessors before them, and return the resulting source.

        `text` is the page's Markdown after a build's plugins ran on it, or None if they did not run.
        """
        if _is_blank(source) and not text:
            return source
        recording = Recording(source, self._words)
        if self._snippets:
            self._snippets.start(dependencies)
        with self._converting(recording, dependencies):
            early, _ = self._preprocessors()
            # The recorder's hooks are among these preprocessors, and leave the result in `recording.source`.
            self._preprocess(early, list(source.lines) if text is None else text.split("\n"))
        return self._snippets.finish(recording.source) if self._snippets else recording.source

    def rejected_fences(self, source: Source) -> dict[int, str]:
        """Return a simpler line for each fence whose header this parser rejects, by index. See `parse`."""
        headers = simple_headers(source.lines, partial(upstream.is_fence, self._md))
        self.reset()
        return headers

    def parse(self, source: Source, dependencies: Dependencies, fences: Mapping[int, str] = {}) -> Page:
        """Run the rest of the conversion on a source from `expand_includes`, and return the page.

        The parser receives the lines in `fences` in place of the source's lines at those indexes, wherever that makes
        them open a fence. The page still has the original lines.
        """
        page = self._convert(source, dependencies, fences)
        if not fences:
            return page
        # A replaced line may turn out to be inside another code block, or to have no closing fence. Generated content
        # shifts a page's lines, so they are compared by their numbers in the file and their text.
        starts = {_identity(page.source, block.first) for block in page.blocks_of("block:code") if block.fenced}
        used = {index: line for index, line in fences.items() if _identity(source, index) in starts}
        if used != fences:
            self.reset()
            page = self._convert(source, dependencies, used)
        return page._replace(inline_rules=[*page.inline_rules, LOOSE_FENCES]) if used else page

    def _convert(self, source: Source, dependencies: Dependencies, fences: Mapping[int, str]) -> Page:
        md, recording = self._md, Recording(source, self._words, on_descent=check_parser_depth)
        if _is_blank(source) and not (source.unused_lines or source.includes or source.embeds):
            return self._recorder.page_of(recording)
        with self._converting(recording, dependencies):
            # These are the steps of `Markdown.convert`, up to the point where it would serialise the tree.
            _, late = self._preprocessors()
            lines = self._preprocess(late, [fences.get(index, line) for index, line in enumerate(source.lines)])
            check_indentation(md, lines)
            md.parser.parseDocument(lines)
            root = md.parser.root
            for treeprocessor in md.treeprocessors:
                replaced = treeprocessor.run(root)
                root = root if replaced is None else replaced
        return self._recorder.page_of(recording)

    def _preprocessors(self) -> tuple[list[Preprocessor], list[Preprocessor]]:
        """Return the preprocessors that `expand_includes` runs, and those that `parse` runs."""
        preprocessors = list(self._md.preprocessors)
        count = self._md.preprocessors.get_index_for_name(SOURCE_HOOK) + 1
        return preprocessors[:count], preprocessors[count:]

    def _preprocess(self, preprocessors: list[Preprocessor], lines: list[str]) -> list[str]:
        for preprocessor in preprocessors:
            upstream.set_lines(self._md, lines)
            lines = preprocessor.run(lines)
        upstream.set_lines(self._md, lines)
        return lines

    @contextmanager
    def _converting(self, recording: Recording, dependencies: Dependencies) -> Iterator[None]:
        """Record one step of a conversion, and turn any exception into an MdselError.

        If an unknown extension added text, mark the result as not cacheable: the text may come from any file.
        """
        try:
            with self._recorder.recording(recording):
                yield
        except MdselError:
            raise
        except RecursionError:
            problem = "converting the page exceeded Python's recursion limit."
            raise MdselError("TOO_DEEP", f"{problem} Look for deeply nested blocks, HTML or snippets.") from None
        except Exception as error:  # An extension can raise anything, and one page must not stop the others.
            message = (
                f"Python-Markdown or an extension could not convert the page ({type(error).__name__}: {error}). "
                "Check the page's Markdown, and the options of the extension that failed."
            )
            raise MdselError("CONVERSION_FAILED", message) from error
        if recording.has_foreign_text:
            dependencies.cacheable = False


def _identity(source: Source, index: int) -> tuple[int, str]:
    return source.origins[index], source.lines[index]


def _is_blank(source: Source) -> bool:
    return not any(line.strip() for line in source.lines)
