"""All that relies on what Python-Markdown, pymdown-extensions or a host does not document.

tests/test_upstream.py holds these against the real thing, and real builds in tests/plugin and tests/building do so
for the parts of a host.
"""

import html
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol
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
_BUILDERS = ("mkdocs.commands.build", "properdocs.commands.build", "zensical.markdown.render")


def _named(registry: Any, name: str) -> Any:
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
        before, self._watcher = self._watcher, watcher
        return before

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
    critic = _named(md.preprocessors, "critic")
    return str(critic.config["mode"]) if critic else None


def critic_marks(md: Markdown) -> dict[str, str]:
    """The HTML for each of critic's placeholders."""
    critic = _named(md.preprocessors, "critic")
    return {f"\x02{key}\x03": mark for key, mark in critic.critic_stash.stash.items()} if critic else {}


def footnote_texts(md: Markdown) -> dict[str, str]:
    extension = getattr(_named(md.treeprocessors, "footnote"), "footnotes", None)
    return getattr(extension, "footnotes", {})


def footnote_id(md: Markdown, label: str) -> str:
    return str(_named(md.treeprocessors, "footnote").footnotes.makeFootnoteId(label))


def permalink_class(md: Markdown) -> str:
    return getattr(_named(md.treeprocessors, "toc"), "permalink_class", "")


def has_codehilite(md: Markdown) -> bool:
    return any(type(extension).__name__ == "CodeHiliteExtension" for extension in md.registeredExtensions)


def has_math(md: Markdown) -> bool:
    return "arithmatex-inline" in md.inlinePatterns


def inline_rules(md: Markdown) -> list[str]:
    has = {BARE_LINKS: "magic-link" in md.inlinePatterns, TASKS: "task-list" in md.treeprocessors}
    has[ATTRIBUTE_LISTS] = "attr_list" in md.treeprocessors
    return [rule for rule, is_there in has.items() if is_there]


class Snippets:
    """`pymdownx.snippets`, with `find` and `expand` put before its own ways to find a file and to expand its lines."""

    def __init__(self, md: Markdown, find: Callable[[str], str | None], expand: Callable[..., list[str]]) -> None:
        self._processor = _named(md.preprocessors, "snippet")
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
    for fence in getattr(getattr(_named(md.preprocessors, "fenced_code_block"), "extension", None), "superfences", ()):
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
        (_named(md.preprocessors, "fenced_code_block"), "get_hl_settings"),
        (_named(md.inlinePatterns, "backtick"), "get_settings"),
    ):
        if hasattr(processor, prepare):
            getattr(processor, prepare)()
            processor.highlighter = _PlainHighlight
        elif hasattr(processor, "checked_for_deps"):
            processor.checked_for_deps = True


class HostPage(NamedTuple):
    """The page that a host made a Markdown instance for."""

    host: str
    config: Any
    file: str  # relative to the docs folder
    own_file: Any = None  # MkDocs' object for it, where the host has one
    files: Any = None  # and for all files
    is_excerpt: bool = False  # Material's blog converts each post again, for its lists of posts
    url: str = ""  # under Zensical, which has no files to ask
    meta: Mapping[str, Any] = {}


def host_page(md: Markdown) -> HostPage | None:
    links = _named(md.treeprocessors, "relpath")
    if hasattr(links, "config"):
        host = type(links).__module__.partition(".")[0]
        return HostPage(host, links.config, links.file.src_uri, links.file, links.files, "excerpt" in md.treeprocessors)
    if context := _named(md.preprocessors, "rendering_context"):
        return HostPage("zensical", context.config, context.page.path, url=context.page.url, meta=context.page.meta)
    return None


def is_for_a_docstring(md: Markdown) -> bool:
    return "mkdocstrings_headings" in md.treeprocessors


def is_inside_a_build() -> bool:
    """Whether a host is further up the stack. A hook's own Markdown instance has no other sign of it."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") not in _BUILDERS:
        frame = frame.f_back
    return frame is not None


def markdown_plugins(config: Any) -> dict[str, Any]:
    """The options of a host's plugins and hooks that can change a page's Markdown."""
    plugins = {}
    for name, plugin in config["plugins"].items():
        options = plugin.get("config", {}) if isinstance(plugin, dict) else getattr(plugin, "config", {})
        is_heard = (
            isinstance(plugin, dict) or hasattr(plugin, "on_page_markdown") or hasattr(plugin, "on_page_read_source")
        )
        if is_heard and isinstance(options, Mapping) and options.get("enabled", True):
            plugins[name.removeprefix("material/").partition(" #")[0]] = options
    return plugins


def build_with_zensical(config_file: str, adjust: Callable[[dict[str, Any]], None]) -> None:
    """Zensical takes no config but a file, which it has this function read. Its cache would skip conversions."""
    zensical, reader = import_module("zensical"), import_module("zensical.config")
    parse = reader.parse_config

    def parse_and_adjust(path: str) -> Any:
        config = parse(path)
        adjust(config)
        return config

    vars(reader)["parse_config"] = parse_and_adjust
    try:
        zensical.build(config_file, {"clean": True, "strict": False})
    finally:
        vars(reader)["parse_config"] = parse


# The rest is MkDocs and ProperDocs.


def prepare_host(host: str) -> None:
    """ProperDocs stands in for the package `mkdocs`, which plugins import, once it has been told to."""
    if host == "properdocs":
        import_module("properdocs.replacement")


def current_file(config: Any) -> str | None:
    page = getattr(config, "_current_page", None)
    return page and page.file.src_uri


@contextmanager
def _as_current(config: Any, page: Any) -> Iterator[None]:
    before, config._current_page = config._current_page, page
    try:
        yield
    finally:
        config._current_page = before


def as_current_file(config: Any, file: str) -> AbstractContextManager[None]:
    """Inside this, `!relative` is the folder of that file."""
    page = SimpleNamespace(file=SimpleNamespace(src_uri=file, src_path=file))
    return _as_current(config, page) if hasattr(config, "_current_page") else nullcontext()


def order_pages(files: Any, order: Callable[[list[Any]], Iterator[Any]]) -> None:
    """The next to ask for the pages after `on_nav` is the loop that converts them. It gets them from `order`."""

    def once(**options: Any) -> Iterator[Any]:
        del files.documentation_pages
        return order(list(files.documentation_pages(**options)))

    files.documentation_pages = once


def mark_modified(file: Any) -> None:
    """So that a dirty build converts it."""
    file.is_modified = lambda: True


def prepared_markdown(file: Any) -> str | None:
    """The page's Markdown, once the plugins have seen it."""
    page = file.page
    is_prepared = page is not None and (page.content is not None or getattr(file, "mdsel_is_early", False))
    return page.markdown if is_prepared else None


class EarlyPage:
    """MkDocs' `_populate_page` in two halves: up to `on_page_markdown` at once, and the rest in `finish`.

    A plugin may keep the page that it saw last. That is the page being converted again after each half.
    """

    def __init__(self, file: Any, config: Any, files: Any) -> None:
        self._config, self._files = config, files
        interrupted = config._current_page
        page = file.page or import_module(f"{type(config).__module__.partition('.')[0]}.structure.pages").Page(
            None, file, config
        )
        held = self._held(interrupted)
        with _as_current(config, page):
            self._page = page = config.plugins.on_pre_page(page, config=config, files=files)
            page.read_source(config)
            page.markdown = config.plugins.on_page_markdown(page.markdown, page=page, config=config, files=files)
        file.mdsel_is_early = True
        self._its_own = self._held(page)
        self._hold(held)

    def finish(self) -> None:
        page, config = self._page, self._config
        self._hold(self._its_own)
        with _as_current(config, page):
            page.render(config, self._files)
            page.content = config.plugins.on_page_content(page.content, page=page, config=config, files=self._files)

    def _held(self, page: Any) -> list[tuple[Any, str, Any]]:
        return [
            (plugin, name, value)
            for plugin in self._config.plugins.values()
            for name, value in vars(plugin).items()
            if page
            and (value is page or value is page.file or (isinstance(value, str) and value and value == page.url))
        ]

    @staticmethod
    def _hold(held: list[tuple[Any, str, Any]]) -> None:
        for plugin, name, value in held:
            setattr(plugin, name, value)
