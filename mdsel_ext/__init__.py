"""Stable addresses and exact excerpts for every block of a Python-Markdown page."""

from typing import TYPE_CHECKING

from mdsel_ext._version import __version__ as __version__

if TYPE_CHECKING:
    from mdsel_ext.api.collection import Collection, Hit, Hits
    from mdsel_ext.api.document import Document, Node
    from mdsel_ext.api.editing import edit, mv, rename
    from mdsel_ext.api.functions import check, diff, links, load, parse
    from mdsel_ext.api.text import count_words, paginate, truncate
    from mdsel_ext.checking import Report
    from mdsel_ext.editing.outcome import Outcome
    from mdsel_ext.errors import MdselError, SelectorNotFound, SelectorSyntaxError
    from mdsel_ext.excerpts.chunks import Chunk
    from mdsel_ext.excerpts.excerpt import Excerpt, Pagination
    from mdsel_ext.excerpts.outline import Outline
    from mdsel_ext.excerpts.windows import Window, window
    from mdsel_ext.extension import makeExtension
    from mdsel_ext.linking.survey import Link
    from mdsel_ext.selectors.elements import select_elements
    from mdsel_ext.selectors.syntax import Selector, compile
    from mdsel_ext.text.words import preview

# The public names, by module. Each is imported on first use, so that a cached lookup never imports Python-Markdown.
_MODULES = {
    "api.collection": ("Collection", "Hit", "Hits"),
    "checking": ("Report",),
    "api.functions": ("check", "diff", "links", "load", "parse"),
    "api.editing": ("edit", "mv", "rename"),
    "api.text": ("count_words", "paginate", "truncate"),
    "editing.outcome": ("Outcome",),
    "api.document": ("Document", "Node"),
    "errors": ("MdselError", "SelectorNotFound", "SelectorSyntaxError"),
    "excerpts.excerpt": ("Excerpt", "Pagination"),
    "excerpts.windows": ("Window", "window"),
    "excerpts.chunks": ("Chunk",),
    "excerpts.outline": ("Outline",),
    "extension": ("makeExtension",),
    "linking.survey": ("Link",),
    "selectors.elements": ("select_elements",),
    "selectors.syntax": ("Selector", "compile"),
    "text.words": ("preview",),
}

__all__ = [
    "Chunk",
    "Collection",
    "Document",
    "Excerpt",
    "Hit",
    "Hits",
    "Link",
    "MdselError",
    "Node",
    "Outcome",
    "Outline",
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


# A type checker that saw this function would accept any name in the package, however misspelled.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for module, names in _MODULES.items():
            if name in names:
                value = globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
