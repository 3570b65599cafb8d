"""The operations that maintain a site or feed a pipeline: chunks, export, check and diff."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mdsel_ext import limits
from mdsel_ext.changes.check import verify
from mdsel_ext.changes.diff import Change, as_data, compare
from mdsel_ext.excerpts.chunks import chunks as chunks_of
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.files.source import Library


def chunks(library: Library, max_words: int | None, emit: Callable[[dict[str, Any]], None]) -> Reply:
    size, reply = limits.max_words(max_words), Reply("chunks")
    for page in library.stream():
        for chunk in chunks_of(page, size):
            emit(chunk)
        reply.done.append(page.namespace)
    return reply


def export(library: Library, out: str) -> Reply:
    from mdsel_ext.publish.export import export as export_site

    published = export_site(library, out)
    reply = Reply("export", {"files": published.files})
    reply.done, reply.warnings = published.namespaces, published.warnings
    return reply


def check(library: Library, selectors_file: str | None, update: bool) -> Reply:
    report = verify(library, selectors_file, update)
    reply = Reply("check", {"checked": report.checked, "updated": report.updated})
    reply.done, reply.errors, reply.warnings = report.passed, report.errors, report.warnings
    reply.unresolved = [error.selector for error in report.errors if error.selector]
    return reply


def diff(old: Library, new: Library) -> tuple[Reply, list[Change]]:
    # A side that cannot be opened would make every page of the other look added or removed.
    changes = compare(old, new) if old.discovery.roots and new.discovery.roots else None
    reply = Reply("diff", None if changes is None else as_data(changes))
    if changes is not None and (old.errors or new.errors):
        reply.done = sorted({*old.readable(), *new.readable()} - old.unreadable() - new.unreadable())
    return reply.including([*old.errors, *new.errors], [*old.warnings, *new.warnings]), changes or []
