"""Replies as plain text, for people and for agents."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mdsel_ext.operations.reply import Reply


def as_text(reply: Reply) -> str:
    data = reply.data
    if data is None:
        return ""
    if reply.command == "index":
        return "\n\n".join("\n".join(_outline(document)) for document in data["documents"])
    if reply.command == "select":
        return "\n\n".join(match["content"] for match in data["matches"])
    if reply.command in ("read", "search"):
        return "\n\n".join("\n".join(_result(result)) for result in data.get("matches") or data.get("results") or ())
    if reply.command == "check":
        summary = f"{data['checked']} checked, {data['updated']} updated, {len(reply.errors)} failed."
        return "\n".join([*map(str, reply.errors), summary])
    return "\n".join(data["files"])


def _outline(document: dict[str, Any]) -> Iterator[str]:
    counts = ", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in document["blocks"].items() if count)
    yield f"{document['namespace']}  ({'; '.join(filter(None, (document['file_path'], counts)))})"
    if root := document.get("root"):
        yield f"  (before the first heading)  {root['selector']}  {_words(root['word_count'])}"
    top = min((heading["depth"] for heading in document["headings"]), default=1)
    for heading in document["headings"]:
        indent = "  " * (heading["depth"] - top + 1)
        yield f"{indent}{heading['content_preview']}  {heading['selector']}  {_words(heading['section_word_count'])}"


def _words(count: int) -> str:
    return f"({count} word{'s' * (count != 1)})"


def _result(result: dict[str, Any]) -> Iterator[str]:
    yield " > ".join(result["breadcrumb"]) if result.get("breadcrumb") else result["headline"]
    yield result["selector"]
    if "aliases" in result:
        yield f"Aliases: {', '.join(result['aliases'])}"
    if result.get("snippet"):
        yield result["snippet"]
    if result.get("content"):
        yield result["content"]
    yield from _tree(result.get("content_tree", []), "")
    if counts := result.get("content_properties"):
        yield f"Showing {counts['children_rendered']} of {counts['children_total']} children."


def _tree(entries: list[dict[str, Any]], indent: str) -> Iterator[str]:
    for entry in entries:
        yield f"{indent}- {entry['headline']}  <{entry['selector']}>"
        yield from _tree(entry["children"], indent + "  ")
