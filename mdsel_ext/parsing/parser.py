"""Parsing pages outside any build: within the limits, and highlighting nothing until HTML is asked for."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from markdown import Markdown, inlinepatterns
from markdown.treeprocessors import InlineProcessor
from pymdownx.highlight import Highlight  # type: ignore[import-untyped]

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.model.page import Page, Rendering
from mdsel_ext.parsing.generated import BuiltReference
from mdsel_ext.parsing.guards import SnippetGuard, check_blocks, check_descent, check_staircase
from mdsel_ext.parsing.recorder import SOURCE_HOOK, Conversion, Recorder
from mdsel_ext.text.front_matter import header_of

_HANDLE_INLINE = "_InlineProcessor__handleInline"

Build = Callable[[], Markdown]


class Parser:
    """Parses any number of pages with Markdown instances from `build`. Snippets stay inside `folder`, if given."""

    def __init__(self, build: Build, *, key_values: bool = False, folder: str | None = None) -> None:
        self._build = build
        self._key_values = key_values
        self._folder = folder
        # A page that embeds another needs a second instance while the first is busy.
        self._idle: list[_Instance] = []

    def parse(
        self, page: Page, text: str, expand_embeds: Callable[[Page], None] | None = None, built_page: str | None = None
    ) -> None:
        """Fill in the page from a file's text. `built_page` is its HTML from a build, for what only a build makes."""
        instance = self._take()
        page.header = header_of(text, self._key_values or instance.has_meta)
        body = text[len(page.header) :]
        conversion = Conversion(page, body, "none", expand_embeds, check_descent, check_blocks)
        instance.convert(conversion, body.split("\n"), built_page)
        self._idle.append(instance)
        page.render = partial(self.render, page)

    def outline(self, page: Page) -> Page:
        """A parsed copy of a page whose includes are expanded already."""
        instance = self._take()
        twin = instance.convert_again(page)
        self._idle.append(instance)
        twin.render = partial(self.render, twin)
        return twin

    def has_attr_list(self) -> bool:
        self._idle.append(self._take())
        return self._idle[-1].has_attr_list

    def render(self, page: Page) -> Rendering:
        return _Instance(self._build(), self._folder, plain=False).convert_again(page).rendering

    def _take(self) -> _Instance:
        return self._idle.pop() if self._idle else _Instance(self._build(), self._folder, plain=True)


class _Instance:
    def __init__(self, md: Markdown, folder: str | None, plain: bool) -> None:
        self._md = md
        self._recorder = Recorder(md)
        self._snippets = SnippetGuard(md, folder) if "snippet" in md.preprocessors else None
        self.has_attr_list = "attr_list" in md.treeprocessors
        self.has_meta = "meta" in md.preprocessors
        md.preprocessors.deregister("meta", strict=False)
        if plain:
            _skip_decoration(md)
            for treeprocessor in md.treeprocessors:
                if type(treeprocessor) is InlineProcessor and hasattr(treeprocessor, _HANDLE_INLINE):
                    _skip_absent_patterns(treeprocessor)

    def convert_again(self, page: Page) -> Page:
        twin = Page(page.namespace, page.words, page.tab)
        twin.file, twin.header, twin.layout = page.file, page.header, page.layout
        twin.source, twin.origins, twin.body_stop = page.source, page.origins, page.body_stop
        self.convert(Conversion(twin, None), list(page.source))
        return twin

    def convert(self, conversion: Conversion, lines: list[str], built_page: str | None = None) -> None:
        md, page = self._md, conversion.page
        page.tab = md.tab_length
        md.reset()
        if not any(map(str.strip, lines)):
            self._recorder.finish_blank(page)
            return
        if self._snippets:
            self._snippets.start(page)
        if built_page:
            md.parser.blockprocessors.register(BuiltReference(md, built_page), "mdsel_built", 75)
        skipped = md.preprocessors.get_index_for_name(SOURCE_HOOK) if conversion.body is None else 0
        self._recorder.conversion = conversion
        try:
            for preprocessor in list(md.preprocessors)[skipped:]:
                lines = vars(md)["lines"] = preprocessor.run(lines)
            if conversion.on_descent:
                check_staircase(md, lines)
            md.parser.parseDocument(lines)
            root = md.parser.root
            for treeprocessor in md.treeprocessors:
                replaced = treeprocessor.run(root)
                root = root if replaced is None else replaced
        except MdselError:
            raise
        except RecursionError:
            raise MdselError("TOO_DEEP", f"it nests deeper than the limit of {limits.NESTING} levels.") from None
        except Exception as error:  # Extensions raise what they like, and one page must not stop the others.
            raise MdselError("CONVERSION_FAILED", f"its conversion failed: {type(error).__name__}: {error}") from error
        md.parser.blockprocessors.deregister("mdsel_built", strict=False)


class _PlainHighlight(Highlight):  # type: ignore[misc]
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{**options, "use_pygments": False})

    def highlight(self, *args: Any, **options: Any) -> Any:
        return super().highlight(*args, **{**options, "attrs": None})


def _skip_absent_patterns(inline: InlineProcessor) -> None:
    """Start at the first pattern that occurs in a text. A search costs far less than an attempt to apply one."""
    handle = getattr(inline, _HANDLE_INLINE)

    def handle_from_first_match(text: str, start: int = 0) -> str:
        patterns = inline.inlinePatterns
        for index in range(start, len(patterns)):
            pattern = patterns[index]
            if not isinstance(pattern, inlinepatterns.InlineProcessor) or pattern.getCompiledRegExp().search(text):
                return cast(str, handle(text, index))
        return text

    setattr(inline, _HANDLE_INLINE, handle_from_first_match)


def _skip_decoration(md: Markdown) -> None:
    """Turn off what is slow and changes neither structure nor text.

    The option `use_pygments` would not do for superfences, where it also decides which headers open a fence.
    """
    for name in ("indent-highlight", "hilite", "abbr"):
        md.treeprocessors.deregister(name, strict=False)
    for name, registry, prepare in (
        ("fenced_code_block", md.preprocessors, "get_hl_settings"),
        ("backtick", md.inlinePatterns, "get_settings"),
    ):
        processor: Any = registry[name] if name in registry else None
        if hasattr(processor, prepare):
            getattr(processor, prepare)()
            processor.highlighter = _PlainHighlight
        elif hasattr(processor, "checked_for_deps"):
            processor.checked_for_deps = True
