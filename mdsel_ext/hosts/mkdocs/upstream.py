"""All the code that relies on undocumented parts of the build of MkDocs and ProperDocs."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from types import SimpleNamespace
from typing import Any

_PluginAttribute = tuple[Any, str, Any]  # A plugin, the name of one of its attributes, and that attribute's value.


def prepare_host(host: str) -> None:
    """Under ProperDocs, redirect imports of `mkdocs` to it, because plugins import that package by name."""
    if host == "properdocs":
        import_module("properdocs.replacement")


def plugin_name(key: str) -> str:
    """Return the name of the plugin that has this key in `config.plugins`."""
    # MkDocs calls a theme's plugin `material/blog`, and its second instance `material/blog #2`.
    return key.removeprefix("material/").partition(" #")[0]


def after_plugins_are_loaded(config: Any, call: Callable[[], None]) -> None:
    """Call a function at the start of each build, when all plugins are loaded but the ordinary ones have not run."""

    def on_config(config: Any) -> None:
        call()

    vars(on_config)["mkdocs_priority"] = 149  # Material's groups load their plugins in `on_config`, at priority 150.
    config.plugins._register_event("config", on_config)


def skip_later_events(config: Any, plugin: Any) -> None:
    """Stop MkDocs from calling a plugin for any event but `on_config`, during which this may be called."""
    for name, methods in config.plugins.events.items():
        if name != "config":
            methods[:] = [method for method in methods if getattr(method, "__self__", None) is not plugin]


def current_file(config: Any) -> str | None:
    """Return the file of the page that MkDocs is converting, or None between pages."""
    page = getattr(config, "_current_page", None)
    return page and page.file.src_uri


@contextmanager
def _as_current(config: Any, page: Any) -> Iterator[None]:
    """Make `page` MkDocs' current page inside the `with` block."""
    previous, config._current_page = config._current_page, page
    try:
        yield
    finally:
        config._current_page = previous


def as_current_file(config: Any, file: str) -> AbstractContextManager[None]:
    """Return a context manager in which the config's `!relative` tag resolves to the folder of `file`."""
    page = SimpleNamespace(file=SimpleNamespace(src_uri=file, src_path=file))
    return _as_current(config, page) if hasattr(config, "_current_page") else nullcontext()


def order_pages(files: Any, order: Callable[[list[Any]], Iterator[Any]]) -> None:
    """Make MkDocs convert its pages in the order in which `order` yields them.

    Call this at the end of `on_nav`. It intercepts only the next call of `files.documentation_pages`, which comes from
    the loop that converts the pages.
    """

    def once(**options: Any) -> Iterator[Any]:
        del files.documentation_pages  # This uncovers the class's own method again.
        return order(list(files.documentation_pages(**options)))

    files.documentation_pages = once


def mark_modified(file: Any) -> None:
    """Make a dirty build convert this file even if it has not changed."""
    file.is_modified = lambda: True


def prepared_markdown(file: Any) -> str | None:
    """Return the page's Markdown after the plugins have processed it, or None if they have not yet."""
    page = file.page
    is_prepared = page is not None and (page.content is not None or getattr(file, "mdsel_markdown_is_prepared", False))
    return page.markdown if is_prepared else None


class EarlyPage:
    """A page whose Markdown the plugins process before its turn, because an embed needs it.

    This splits MkDocs' `_populate_page` in two. The constructor runs it up to `on_page_markdown`, and `finish` runs the
    rest.

    The constructor interrupts the conversion of the page that has the embed. Some plugins keep the page that they saw
    last in an attribute. So such attributes are pointed back at the interrupted page after the first half, and at this
    page before the second.
    """

    def __init__(self, file: Any, config: Any, files: Any) -> None:
        self._config, self._files = config, files
        host = type(config).__module__.partition(".")[0]
        page = file.page or import_module(f"{host}.structure.pages").Page(None, file, config)
        state_for_interrupted_page = self._attributes_referring_to(config._current_page)
        with _as_current(config, page):
            self._page = page = config.plugins.on_pre_page(page, config=config, files=files)
            page.read_source(config)
            page.markdown = config.plugins.on_page_markdown(page.markdown, page=page, config=config, files=files)
        file.mdsel_markdown_is_prepared = True
        self._state_for_this_page = self._attributes_referring_to(page)
        _restore(state_for_interrupted_page)

    def finish(self) -> None:
        """Convert the page to HTML, and run the plugins' `on_page_content`."""
        page, config = self._page, self._config
        _restore(self._state_for_this_page)
        with _as_current(config, page):
            page.render(config, self._files)
            page.content = config.plugins.on_page_content(page.content, page=page, config=config, files=self._files)

    def _attributes_referring_to(self, page: Any) -> list[_PluginAttribute]:
        """Return each plugin attribute whose value is the page, its file or its URL."""
        if not page:
            return []
        return [
            (plugin, name, value)
            for plugin in self._config.plugins.values()
            for name, value in vars(plugin).items()
            if value is page or value is page.file or (isinstance(value, str) and value and value == page.url)
        ]


def _restore(attributes: list[_PluginAttribute]) -> None:
    """Set each plugin attribute back to its saved value."""
    for plugin, name, value in attributes:
        setattr(plugin, name, value)
