"""All that relies on what Python-Markdown, pymdown-extensions or a host does not document.

tests/test_upstream.py holds these against the real thing, and real builds in tests/plugin and tests/building do so
for the parts of a host.
"""

import html
import re
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.blockprocessors import BlockProcessor
from pymdownx.highlight import Highlight  # type: ignore[import-untyped]

from mdsel_ext.model.page import ATTRIBUTE_LISTS, BARE_LINKS, TASKS

# Priorities of preprocessors. Snippets run at 32, and critic, the first to rewrite what the author wrote, at 31.1.
BEFORE_INCLUDES, AFTER_INCLUDES, EMBEDS, BEFORE_BLOCKS = 32.01, 31.9, 31.8, -1000
# Priorities of treeprocessors. The first is after attr_list (8), and before toc (5) makes up ids. The second is
# after toc, tab slugs (4) and unescape (0): mkdocstrings breaks if our attributes appear any earlier.
BEFORE_TOC, AFTER_TREE = 5.5, -1
BEFORE_INLINE = 20.0001

# A slot of the HTML stash, an escaped character, or any other extension's placeholder.
PLACEHOLDER = re.compile("\x02(?:wzxhzdk:([0-9]+)|([0-9]+)|[^\x02\x03]*)\x03")
STASH_OPENING = "\x02w"
CRITIC_PLACEHOLDER = re.compile("\x02(czjqqkd:[0-9]+)\x03")


def registered(registry: Any, name: str) -> Any:
    return registry[name] if name in registry else None


def around_convert(md: Markdown, wrapper: Callable[[Callable[[str], str], str], str]) -> None:
    """No processor runs on a blank page, or can tell a conversion from one that it starts itself."""
    convert = md.convert
    md.convert = lambda source: wrapper(convert, source)  # type: ignore[method-assign]


def forget_convert(md: Markdown) -> None:
    vars(md).pop("convert", None)


def set_lines(md: Markdown, lines: list[str]) -> None:
    """As `convert` does after each preprocessor."""
    md.lines = lines  # type: ignore[attr-defined]


class BlockWatcher(Protocol):
    def enter(self, parent: Element, blocks: list[str]) -> None: ...

    def step(self, blocks: list[str], processor: BlockProcessor) -> None: ...

    def leave(self) -> None: ...


class BlockLoop(BlockProcessor):
    """Comes before every other block processor, and runs the loop of `BlockParser.parseBlocks` for a watcher.

    So the parser's own method stays in place, with whatever other extensions have wrapped around it.
    """

    def __init__(self, md: Markdown) -> None:
        super().__init__(md.parser)
        self._watcher: BlockWatcher | None = None
        self._others: list[BlockProcessor] = []
        md.parser.blockprocessors.register(self, "mdsel", float("inf"))

    def watch(self, watcher: BlockWatcher | None) -> BlockWatcher | None:
        """Returns the watcher that it replaces."""
        self._others = [other for other in self.parser.blockprocessors if other is not self]
        previous, self._watcher = self._watcher, watcher
        return previous

    def test(self, parent: Element, block: str) -> bool:
        return self._watcher is not None

    def run(self, parent: Element, blocks: list[str]) -> None:
        watcher = self._watcher
        assert watcher
        watcher.enter(parent, blocks)
        while blocks:
            for processor in self._others:
                if processor.test(parent, blocks[0]) and processor.run(parent, blocks) is not False:
                    break
            watcher.step(blocks, processor)
        watcher.leave()


def critic_mode(md: Markdown) -> str | None:
    critic = registered(md.preprocessors, "critic")
    return str(critic.config["mode"]) if critic else None


def critic_marks(md: Markdown) -> dict[str, str]:
    """The HTML for each of critic's placeholders."""
    critic = registered(md.preprocessors, "critic")
    return {f"\x02{key}\x03": mark for key, mark in critic.critic_stash.stash.items()} if critic else {}


def footnote_texts(md: Markdown) -> dict[str, str]:
    extension = getattr(registered(md.treeprocessors, "footnote"), "footnotes", None)
    return getattr(extension, "footnotes", {})


def footnote_id(md: Markdown, label: str) -> str:
    return str(registered(md.treeprocessors, "footnote").footnotes.makeFootnoteId(label))


def permalink_class(md: Markdown) -> str:
    return getattr(registered(md.treeprocessors, "toc"), "permalink_class", "")


def has_codehilite(md: Markdown) -> bool:
    return any(type(extension).__name__ == "CodeHiliteExtension" for extension in md.registeredExtensions)


def has_math(md: Markdown) -> bool:
    return "arithmatex-inline" in md.inlinePatterns


def inline_rules(md: Markdown) -> list[str]:
    enabled = {BARE_LINKS: "magic-link" in md.inlinePatterns, TASKS: "task-list" in md.treeprocessors}
    enabled[ATTRIBUTE_LISTS] = "attr_list" in md.treeprocessors
    return [rule for rule, is_enabled in enabled.items() if is_enabled]


class Snippets:
    """`pymdownx.snippets`, with `find` and `expand` put before its own ways to find a file and to expand its lines."""

    def __init__(self, md: Markdown, find: Callable[[str], str | None], expand: Callable[..., list[str]]) -> None:
        self._processor = registered(md.preprocessors, "snippet")
        self.base_paths: list[str] = self._processor.base_path
        self.downloads = bool(self._processor.url_download)
        self.find: Callable[[str], str | None] = self._processor.get_snippet_path
        self.expand: Callable[..., list[str]] = self._processor.parse_snippets
        self._processor.get_snippet_path, self._processor.parse_snippets = find, expand

    def forbid_downloads(self) -> None:
        self._processor.url_download = False


class _PlainHighlight(Highlight):  # type: ignore[misc]
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{**options, "use_pygments": False})

    def highlight(self, *args: Any, **options: Any) -> Any:
        return super().highlight(*args, **{**options, "attrs": None})


def run_no_fences(md: Markdown) -> None:
    """In an instance of our own, make plain code of the fences that a third party's function would run or draw."""
    extension = getattr(registered(md.preprocessors, "fenced_code_block"), "extension", None)
    for fence in getattr(extension, "superfences", ()):
        function = getattr(fence["formatter"], "keywords", {}).get("_fmt")
        if function and not getattr(getattr(function, "func", function), "__module__", "").startswith("pymdownx."):
            fence["formatter"] = partial(fence["formatter"], _fmt=_plain_fence)


def _plain_fence(source: str, *args: Any, **options: Any) -> str:
    return f"<pre><code>{html.escape(source)}</code></pre>"


def skip_decoration(md: Markdown) -> None:
    """In an instance of our own, turn off what is slow and changes neither structure nor text.

    The option `use_pygments` would not do for superfences, where it also decides which headers open a fence.
    """
    run_no_fences(md)
    for name in ("indent-highlight", "hilite", "abbr"):
        md.treeprocessors.deregister(name, strict=False)
    for processor, prepare in (
        (registered(md.preprocessors, "fenced_code_block"), "get_hl_settings"),
        (registered(md.inlinePatterns, "backtick"), "get_settings"),
    ):
        if hasattr(processor, prepare):
            getattr(processor, prepare)()
            processor.highlighter = _PlainHighlight
        elif hasattr(processor, "checked_for_deps"):
            processor.checked_for_deps = True
