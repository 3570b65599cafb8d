"""Stable addresses and exact excerpts for every block of a Python-Markdown page."""

from typing import TYPE_CHECKING, Any

from mdsel_ext._version import __version__ as __version__

if TYPE_CHECKING:
    from mdsel_ext.api.collection import Collection, Hit, Hits
    from mdsel_ext.api.document import Document, Node
    from mdsel_ext.api.editing import edit, mv, rename
    from mdsel_ext.api.functions import check, diff, links, load, parse
    from mdsel_ext.checking import Report
    from mdsel_ext.editing.outcome import Outcome
    from mdsel_ext.errors import MdselError, SelectorNotFound, SelectorSyntaxError
    from mdsel_ext.excerpts.excerpt import Excerpt, Pagination
    from mdsel_ext.excerpts.windows import Window, window
    from mdsel_ext.excerpts.word_pages import paginate, truncate
    from mdsel_ext.extension import makeExtension
    from mdsel_ext.selectors.elements import select_elements
    from mdsel_ext.selectors.syntax import Selector, compile
    from mdsel_ext.text.words import count_words, preview

# Imported on first use: a cached lookup cannot afford to import Python-Markdown.
_MODULES = {
    "api.collection": ("Collection", "Hit", "Hits"),
    "checking": ("Report",),
    "api.functions": ("check", "diff", "links", "load", "parse"),
    "api.editing": ("edit", "mv", "rename"),
    "editing.outcome": ("Outcome",),
    "api.document": ("Document", "Node"),
    "errors": ("MdselError", "SelectorNotFound", "SelectorSyntaxError"),
    "excerpts.excerpt": ("Excerpt", "Pagination"),
    "excerpts.windows": ("Window", "window"),
    "excerpts.word_pages": ("paginate", "truncate"),
    "extension": ("makeExtension",),
    "selectors.elements": ("select_elements",),
    "selectors.syntax": ("Selector", "compile"),
    "text.words": ("count_words", "preview"),
}

__all__ = [
    "Collection",
    "Document",
    "Excerpt",
    "Hit",
    "Hits",
    "MdselError",
    "Node",
    "Outcome",
    "Pagination",
    "Report",
    "Selector",
    "SelectorNotFound",
    "SelectorSyntaxError",
    "Window",
    "check",
    "compile",
    "count_words",
    "diff",
    "edit",
    "links",
    "load",
    "makeExtension",
    "mv",
    "paginate",
    "parse",
    "preview",
    "rename",
    "select_elements",
    "truncate",
    "window",
]


def __getattr__(name: str) -> Any:
    from importlib import import_module

    for module, names in _MODULES.items():
        if name in names:
            value = globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
            return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
