"""Reordering MkDocs' page conversions, so that each embed gets the finished version of its source page."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mdsel_ext.embeds.lines import EMBED_MARKER, embedded_namespace, parse_embed_line
from mdsel_ext.errors import MdselError
from mdsel_ext.hosts.mkdocs.upstream import EarlyPage, current_file, mark_modified, order_pages, prepared_markdown
from mdsel_ext.selectors.syntax import compile_embed
from mdsel_ext.text.urls import namespace_of


class ConversionOrder:
    """The order in which one build converts its pages: embedded pages first, and otherwise MkDocs' order.

    No order works for pages that embed each other, or for embed lines that a plugin or a snippet adds. In those cases
    the plugins process the embedded page's Markdown early, and not again when its turn comes.

    `config` and `files` are MkDocs' objects. `dirty` is true under `--dirty`, with which MkDocs skips unchanged files.
    """

    def __init__(self, config: Any, files: Any, dirty: bool) -> None:
        self._config, self._files = config, files
        self._dirty = dirty
        self._in_this_build: set[str] = set()
        self._early: dict[str, EarlyPage] = {}
        self._finished: set[str] = set()
        order_pages(files, self._in_order)

    def is_converting(self, file: str) -> bool:
        """Return whether MkDocs is now converting this page for the first time."""
        return file not in self._finished and current_file(self._config) == file

    def prepare(self, file: Any) -> None:
        """Run the plugins on a page's Markdown before its turn, because an embed needs the result now."""
        if file.src_uri in self._in_this_build and prepared_markdown(file) is None:
            self._early[file.src_uri] = EarlyPage(file, self._config, self._files)

    def _in_order(self, files: list[Any]) -> Iterator[Any]:
        """Yield the files for MkDocs to convert, each after the pages that it embeds.

        A page that was prepared early is finished here instead of being yielded.
        """
        self._in_this_build = {file.src_uri for file in files}
        by_name = {namespace_of(file.src_uri): file for file in files}
        embedded_files = {
            file.src_uri: [by_name[name] for name in _embedded_namespaces(file) if name in by_name] for file in files
        }
        for file in files:
            # Embedded content can change while the embedding file does not, so a dirty build must convert both.
            if self._dirty and EMBED_MARKER.encode() in _content(file):
                for needed in (file, *embedded_files[file.src_uri]):
                    mark_modified(needed)
        seen: set[str] = set()
        # This is a depth-first search. A file is pushed a second time, as ready, below the pages that it embeds.
        stack = [(file, False) for file in reversed(files)]
        while stack:
            file, is_ready = stack.pop()
            if is_ready:
                if early := self._early.get(file.src_uri):
                    mark_modified(file)
                    early.finish()
                else:
                    yield file
                self._finished.add(file.src_uri)
            elif file.src_uri not in seen:
                seen.add(file.src_uri)
                stack.append((file, True))
                stack += [(embedded, False) for embedded in reversed(embedded_files[file.src_uri])]


def _content(file: Any) -> bytes:
    """Return a file's bytes, or no bytes if it cannot be read.

    MkDocs reports an unreadable file itself, unless a plugin supplies the text.
    """
    with suppress(OSError, ValueError, AssertionError):
        return bytes(file.content_bytes)
    return b""


def _embedded_namespaces(file: Any) -> Iterator[str]:
    """Yield the name of the page, such as `guide/install`, that each valid embed line in a file refers to."""
    content = _content(file)
    if EMBED_MARKER.encode() not in content:
        return
    for text in content.decode("utf-8", "replace").splitlines():
        with suppress(MdselError):
            if (line := parse_embed_line(text)) and not line.escaped:
                yield embedded_namespace(compile_embed(line.selector), file.src_uri)
