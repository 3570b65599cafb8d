"""Everything that relies on undocumented parts of Python-Markdown or pymdown-extensions.

tests/test_upstream.py checks these assumptions against the installed packages. The equivalent code for MkDocs and
Zensical is in `hosts/mkdocs/upstream.py` and `hosts/zensical/upstream.py`.
"""

import html
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.blockprocessors import BlockProcessor
from pymdownx.highlight import Highlight  # type: ignore[import-untyped]

from mdsel_ext.model.page import ATTRIBUTE_LISTS, BARE_LINKS, TASKS

# Priorities of preprocessors. The highest runs first. Snippets run at 32, and critic, the first to rewrite what the
# author wrote, at 31.1.
BEFORE_INCLUDES, AFTER_INCLUDES, EMBEDS, BEFORE_BLOCKS = 32.01, 31.9, 31.8, -1000
# Priorities of treeprocessors. BEFORE_TOC is after attr_list (8), and before toc (5) generates ids. AFTER_TREE is after
# toc, tab slugs (4) and unescape (0), because mkdocstrings breaks if the `data-mdsel` attributes appear earlier.
BEFORE_TOC, AFTER_TREE = 5.5, -1
BEFORE_INLINE = 20.0001  # Inline parsing runs at 20.

# Python-Markdown keeps finished HTML in a list, its "stash", and leaves a placeholder in the text. This matches any
# placeholder. Group 1 is an index in the stash, and group 2 is the code point of an escaped character.
PLACEHOLDER = re.compile("\x02(?:wzxhzdk:([0-9]+)|([0-9]+)|[^\x02\x03]*)\x03")
STASH_OPENING = "\x02w"  # the start of a placeholder for the HTML stash
CRITIC_PLACEHOLDER = re.compile("\x02(czjqqkd:[0-9]+)\x03")


def registered(registry: Any, name: str) -> Any:
    """Return the item with this name in a Python-Markdown registry, or None."""
    return registry[name] if name in registry else None


def wrap_convert(md: Markdown, wrapper: Callable[[Callable[[str], str], str], str]) -> None:
    """Make `md.convert(text)` call `wrapper(original_convert, text)`.

    A processor cannot do this job: none runs on a blank page, and none can distinguish a page's conversion from one
    nested inside it.
    """
    convert = md.convert
    md.convert = lambda source: wrapper(convert, source)  # type: ignore[method-assign]


def unwrap_convert(md: Markdown) -> None:
    """Undo `wrap_convert`."""
    vars(md).pop("convert", None)


@contextmanager
def replacing_run(processor: object, run: Callable[..., Any]) -> Iterator[None]:
    """Make Python-Markdown call `run` in place of a processor's method of that name, inside the `with` block."""
    attributes = vars(processor)
    own = {name: attributes[name] for name in ("run",) if name in attributes}
    attributes["run"] = run
    try:
        yield
    finally:
        del attributes["run"]
        attributes.update(own)


def set_lines(md: Markdown, lines: list[str]) -> None:
    """Set `md.lines`, as `Markdown.convert` does after each preprocessor."""
    md.lines = lines  # type: ignore[attr-defined]


class BlockWatcher(Protocol):
    """An observer of the block parser.

    `enter` and `leave` surround each call of `parseBlocks`. `step` follows each run of a processor, and receives the
    blocks that remain.
    """

    def enter(self, parent: Element, blocks: list[str]) -> None: ...

    def step(self, blocks: list[str], processor: BlockProcessor) -> None: ...

    def leave(self) -> None: ...


class BlockLoop(BlockProcessor):
    """A block processor that runs the loop of `BlockParser.parseBlocks` itself, and reports each step to a watcher.

    It has the highest priority, so it takes over every call while a watcher is set. The parser's own method is not
    replaced, so other extensions' wrappers around that method keep working.
    """

    def __init__(self, md: Markdown) -> None:
        super().__init__(md.parser)
        self._watcher: BlockWatcher | None = None
        self._others: list[BlockProcessor] = []
        md.parser.blockprocessors.register(self, "mdsel", float("inf"))

    def watch(self, watcher: BlockWatcher | None) -> BlockWatcher | None:
        """Set the watcher, or None for no watcher, and return the previous one."""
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
            # As in `parseBlocks`, a processor can still decline a block by returning False.
            for processor in self._others:
                if processor.test(parent, blocks[0]) and processor.run(parent, blocks) is not False:
                    break
            watcher.step(blocks, processor)
        watcher.leave()


def critic_mode(md: Markdown) -> str | None:
    """Return the `mode` option of `pymdownx.critic`, or None if that extension is not enabled."""
    critic = registered(md.preprocessors, "critic")
    return str(critic.config["mode"]) if critic else None


def critic_marks(md: Markdown) -> dict[str, str]:
    """Return the HTML, such as `<ins>`, for each placeholder that `pymdownx.critic` left in the text."""
    critic = registered(md.preprocessors, "critic")
    return {f"\x02{key}\x03": mark for key, mark in critic.critic_stash.stash.items()} if critic else {}


def footnote_texts(md: Markdown) -> dict[str, str]:
    """Return the Markdown of each footnote, by label."""
    extension = getattr(registered(md.treeprocessors, "footnote"), "footnotes", None)
    return getattr(extension, "footnotes", {})


def footnote_id(md: Markdown, label: str) -> str:
    """Return the HTML id of the footnote with this label."""
    return str(registered(md.treeprocessors, "footnote").footnotes.makeFootnoteId(label))


def permalink_class(md: Markdown) -> str:
    """Return the toc extension's `permalink_class` option, or "" without that extension."""
    return getattr(registered(md.treeprocessors, "toc"), "permalink_class", "")


def is_fence(md: Markdown, opening: str, closing: str) -> bool:
    """Return whether the extension for fenced code accepts these two lines. Reset `md` before it converts a page."""
    fences = registered(md.preprocessors, "fenced_code_block")
    return fences is not None and opening not in fences.run([opening, "code", closing])


def has_codehilite(md: Markdown) -> bool:
    return any(type(extension).__name__ == "CodeHiliteExtension" for extension in md.registeredExtensions)


def has_math(md: Markdown) -> bool:
    return "arithmatex-inline" in md.inlinePatterns


def inline_rules(md: Markdown) -> list[str]:
    """Return the optional inline syntaxes that are enabled, as values for `Page.inline_rules`."""
    enabled = {BARE_LINKS: "magic-link" in md.inlinePatterns, TASKS: "task-list" in md.treeprocessors}
    enabled[ATTRIBUTE_LISTS] = "attr_list" in md.treeprocessors
    return [rule for rule, is_enabled in enabled.items() if is_enabled]


class Snippets:
    """Hooks in `pymdownx.snippets`, which will call `find` to locate a file and `expand` to expand lines.

    The attributes `find` and `expand` are the extension's original methods, for the hooks to call.
    """

    def __init__(self, md: Markdown, find: Callable[[str], str | None], expand: Callable[..., list[str]]) -> None:
        self._processor = registered(md.preprocessors, "snippet")
        self.base_paths: list[str] = self._processor.base_path
        self.is_restricted = bool(self._processor.restrict_base_path)
        self.downloads = bool(self._processor.url_download)
        self.find: Callable[[str], str | None] = self._processor.get_snippet_path
        self.expand: Callable[..., list[str]] = self._processor.parse_snippets
        self._processor.get_snippet_path, self._processor.parse_snippets = find, expand

    def forbid_downloads(self) -> None:
        self._processor.url_download = False


class _PlainHighlight(Highlight):  # type: ignore[misc]
    """A pymdownx highlighter that never uses Pygments, and ignores a fence's extra HTML attributes."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{**options, "use_pygments": False})

    def highlight(self, *args: Any, **options: Any) -> Any:
        return super().highlight(*args, **{**options, "attrs": None})


def disable_custom_fences(md: Markdown) -> None:
    """Render each of superfences' custom fences as plain code, unless its format function is one of pymdownx's own.

    Another package's function may run the code or draw a diagram.

    Use this only on a Markdown instance that mdsel created.
    """
    for fence in _custom_fences(md):
        fence["formatter"] = partial(fence["formatter"], _fmt=_plain_fence)


def has_custom_fences(md: Markdown) -> bool:
    """Return whether superfences has a custom fence whose format function is neither pymdownx's nor disabled."""
    return any(fence["formatter"].keywords["_fmt"] is not _plain_fence for fence in _custom_fences(md))


def _custom_fences(md: Markdown) -> Iterator[dict[str, Any]]:
    extension = getattr(registered(md.preprocessors, "fenced_code_block"), "extension", None)
    for fence in getattr(extension, "superfences", ()):
        # superfences wraps the format function in a `partial`, as `_fmt`. The function may itself be a `partial`.
        function = getattr(fence["formatter"], "keywords", {}).get("_fmt")
        unwrapped = getattr(function, "func", function)
        if function and not getattr(unwrapped, "__module__", "").startswith("pymdownx."):
            yield fence


def _plain_fence(source: str, *args: Any, **options: Any) -> str:
    return f"<pre><code>{html.escape(source)}</code></pre>"


def skip_decoration(md: Markdown) -> None:
    """Turn off highlighting and other slow work that changes neither structure nor text.

    Use this only on a Markdown instance that mdsel created. Turning off `use_pygments` instead would not work, because
    in superfences that option also decides which headers open a fence.
    """
    disable_custom_fences(md)
    for name in ("indent-highlight", "hilite", "abbr"):
        md.treeprocessors.deregister(name, strict=False)
    # superfences and inlinehilite load their highlighter on first use. Make them load it, and then replace it.
    for processor, load_method in (
        (registered(md.preprocessors, "fenced_code_block"), "get_hl_settings"),
        (registered(md.inlinePatterns, "backtick"), "get_settings"),
    ):
        if hasattr(processor, load_method):
            getattr(processor, load_method)()
            processor.highlighter = _PlainHighlight
        elif hasattr(processor, "checked_for_deps"):
            # This stops fenced_code from discovering codehilite.
            processor.checked_for_deps = True
