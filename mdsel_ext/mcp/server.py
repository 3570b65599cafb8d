"""The declarations of the MCP tools. Each returns its answer both as text and as structured content.

Agents read the descriptions in every session, so a test limits their total size. Each call returns one window (a
range of characters) of the tool's text, as `answers.py` describes.
"""

import json
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Annotated, Any, Literal

from anyio.to_thread import run_sync
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BeforeValidator, Field

from mdsel_ext._version import __version__
from mdsel_ext.cancellation import cancellable
from mdsel_ext.excerpts.excerpt import Boundary, ExcerptFormat
from mdsel_ext.excerpts.outline import READ_VIEW, SEARCH_VIEW, ContentMode, OutlineOptions
from mdsel_ext.excerpts.windows import Window
from mdsel_ext.mcp.answers import Answer, Answers, Paging
from mdsel_ext.mcp.edit_tool import add_edit_tool
from mdsel_ext.mcp.lean_server import LeanServer
from mdsel_ext.mcp.texts import NEXT_PAGE, ToolFailure

_SELECTOR_HELP = """
A selector is PAGE::PATH, a link such as guide/install.md#pip, or a URL of the site. \
A selector without a page searches every page: block:code[lang=sql]. Each step of a path looks inside the one before: \
#name (a section), document, \
root (before the first heading), heading:h2, block:TYPE (paragraph, list, item, table, code, admonition, tab, \
blockquote, definition, footnote), row, cell, link, image. Indexes: [0], [-1], [1:3]; omit to get every match. \
Filters: [title=uv], [lang=python], [text*=proxy], [title~=1.2], [url^=http], [kind=todo].
Example: guide/install::#pip/block:tab[title=uv]/block:code[0], or settings::row[title=timeout]/cell[title=default]. \
If nothing matches, the error suggests selectors that do."""
_MOST_SITES_NAMED = 30

# Accept a single string where a list is expected.
_as_list = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Selectors = Annotated[list[str] | None, _as_list, Field(description="Use for several selectors.")]
_Paths = Annotated[list[str] | None, _as_list, Field(description="Use only these sites, folders or pages.")]
_Offset = Annotated[int | None, Field(ge=0)]
_Limit = Annotated[int | None, Field(ge=1_000, le=100_000, description="Maximum characters per reply.")]
# The SDK decodes an argument that looks like JSON, and a cursor may be JSON.
_Cursor = Annotated[str | dict[str, Any] | None, Field(description="From `next`, with context_id.")]
_Depth = Annotated[int, Field(ge=0, le=10)]
_Children = Annotated[int, Field(ge=1, le=1_000)]
_Length = Annotated[int, Field(ge=100, le=500_000)]


def build_server(answers: Answers, allow_edits: bool = False) -> LeanServer:
    """Return a server with the read-only tools, and with `mdsel_edit` if `allow_edits` is set."""
    server = LeanServer("mdsel", instructions=_instructions(answers), version=__version__, log_level="WARNING")
    hints = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False)

    @server.tool(
        annotations=hints,
        description="List the pages. With `namespace` (such as guide/install), outline that page: each heading with "
        "its selector and its word count.",
    )
    async def mdsel_index(
        namespace: str = "",
        paths: _Paths = None,
        offset: _Offset = None,
        limit: _Limit = None,
        cursor: _Cursor = None,
        context_id: str = "",
    ) -> CallToolResult:
        paging = _paging(offset, limit, cursor, context_id)
        return await _call(answers.index, [namespace] if namespace else paths, paging)

    @server.tool(
        annotations=hints,
        description="Get the exact Markdown of sections or blocks, with the file, lines and URL to cite. "
        "Long content is paginated at max_words (default 500) unless full is true." + _SELECTOR_HELP,
    )
    async def mdsel_select(
        selector: str = "",
        selectors: _Selectors = None,
        paths: _Paths = None,
        full: bool = False,
        max_words: Annotated[int | None, Field(ge=1)] = None,
        boundary: Annotated[Boundary, Field(description="Where to cut long content.")] = "word",
        portable: Annotated[bool, Field(description="Add the link and footnote definitions in use.")] = False,
        format: ExcerptFormat = "markdown",
        offset: _Offset = None,
        limit: _Limit = None,
        cursor: _Cursor = None,
        context_id: str = "",
    ) -> CallToolResult:
        options = {"full": full, "max_words": max_words, "boundary": boundary, "portable": portable, "format": format}
        paging = _paging(offset, limit, cursor, context_id)
        return await _call(
            answers.select, paths, paging, "matches", selectors=_selector_list(selector, selectors), **options
        )

    @server.tool(
        annotations=hints,
        description="Outline a page or section, with one line for each block. Selectors are the same as in "
        "mdsel_select. include_content=structured adds each block's selector.",
    )
    async def mdsel_read(
        selector: str = "",
        selectors: _Selectors = None,
        paths: _Paths = None,
        include_content: ContentMode = READ_VIEW.include_content,
        depth: _Depth = READ_VIEW.depth,
        child_limit: _Children = READ_VIEW.child_limit,
        max_content_length: _Length = READ_VIEW.max_content_length,
        offset: _Offset = None,
        limit: _Limit = None,
        cursor: _Cursor = None,
        context_id: str = "",
    ) -> CallToolResult:
        outline = OutlineOptions(include_content, depth, child_limit, max_content_length)._asdict()
        paging = _paging(offset, limit, cursor, context_id)
        return await _call(answers.read, paths, paging, selectors=_selector_list(selector, selectors), **outline)

    @server.tool(
        annotations=hints,
        description="Find the sections that answer a question or some words. With exact, find one literal string, "
        "such as a flag or an error message. Each hit has a selector for mdsel_select; add /block:code[0] or "
        "/block:table[0] to it to get just that block.",
    )
    async def mdsel_search(
        query: Annotated[str, Field(description="Plain words, no operators.")],
        exact: bool = False,
        paths: _Paths = None,
        max_results: Annotated[int | None, Field(ge=1, le=150)] = None,
        include_content: ContentMode = SEARCH_VIEW.include_content,
        depth: _Depth = SEARCH_VIEW.depth,
        child_limit: _Children = SEARCH_VIEW.child_limit,
        max_content_length: _Length = SEARCH_VIEW.max_content_length,
        offset: _Offset = None,
        limit: _Limit = None,
        cursor: _Cursor = None,
        context_id: str = "",
    ) -> CallToolResult:
        outline = OutlineOptions(include_content, depth, child_limit, max_content_length)._asdict()
        paging = _paging(offset, limit, cursor, context_id)
        options = {"query": query, "exact": exact, "max_results": max_results, **outline}
        return await _call(answers.search, paths, paging, "results", **options)

    @server.tool(
        annotations=hints,
        description="List the links, images and embeds that lead to the selector `to`, or appear in the selector "
        "`from`. Each has its file, line and status (ok, broken or external).",
    )
    async def mdsel_links(
        to: str = "",
        from_: Annotated[str, Field(validation_alias="from")] = "",
        status: Literal["ok", "broken", "external", "unverified"] | None = None,
        paths: _Paths = None,
        offset: _Offset = None,
        limit: _Limit = None,
        cursor: _Cursor = None,
        context_id: str = "",
    ) -> CallToolResult:
        paging = _paging(offset, limit, cursor, context_id)
        return await _call(answers.links, paths, paging, "links", to=to or None, from_=from_ or None, status=status)

    if allow_edits:
        add_edit_tool(server, answers)
    return server


def _instructions(answers: Answers) -> str:
    """Return the server's instructions for agents, which name the sites that it serves."""
    described = answers.site_descriptions()
    sites = ", ".join(described[:_MOST_SITES_NAMED])
    subject = f"documentation: {sites}."
    if len(described) > 1:
        subject = f"several sites: {sites}. Each hit names its site, and `paths` accepts that name."
    return (
        f"This server reads {subject} Find a section with mdsel_search, then get it or one of its blocks with "
        "mdsel_select. If a reply has `next`, there is more: repeat the call with those arguments added."
    )


def _selector_list(selector: str, selectors: list[str] | None) -> list[str]:
    """Merge the `selector` and `selectors` arguments into one list. Raise ToolError if both are empty."""
    if not (selector or selectors):
        raise ToolError("BAD_ARGUMENT: No selector was given. Pass `selector` or `selectors`.")
    return [*([selector] if selector else []), *(selectors or [])]


def _paging(offset: int | None, limit: int | None, cursor: str | dict[str, Any] | None, context_id: str) -> Paging:
    """Build a Paging from a tool's arguments. Empty strings become None, and a decoded cursor becomes JSON again."""
    cursor_text = json.dumps(cursor) if isinstance(cursor, dict) else cursor
    return Paging(offset, limit, cursor_text or None, context_id or None)


async def _call(
    operation: Callable[..., Answer], paths: list[str] | None, paging: Paging, cited_as: str = "matches", **options: Any
) -> CallToolResult:
    """Call a method of Answers and convert its answer into a tool result.

    `cited_as` names the field of the structured content that lists the answer's citations.
    """
    is_over = Event()
    try:
        with cancellable(is_over):
            answer = await run_sync(partial(operation, paths or [], paging, **options), abandon_on_cancel=True)
    except ToolFailure as error:
        raise ToolError(str(error)) from None
    finally:
        is_over.set()  # If the client has cancelled the call, this stops its thread.
    window = answer.window
    next_call = {"cursor": window.next_cursor, "context_id": window.context_id} if window.has_more else None
    optional = {cited_as: answer.cited, "next": next_call, "notes": answer.notes}
    structured: dict[str, Any] = {"content": window.content, "window": window.metadata()}
    structured.update((name, value) for name, value in optional.items() if value)
    if answer.tree is not None:
        structured["content_tree"] = answer.tree
    notes = [note for note in answer.notes if not note.startswith(NEXT_PAGE)]  # The status line replaces this note.
    text = "\n".join([window.content, "", *notes, _status_line(window)])
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=structured)


def _status_line(window: Window) -> str:
    """Return the last line of a reply's text, which says which part this is and how to get the next."""
    size = f"Part {window.chunk_index} of {window.total_chunks}, {window.tokens} tokens."
    onward = f'Continue with the same arguments, cursor="{window.next_cursor}" and context_id="{window.context_id}".'
    return f"[{size} {onward if window.has_more else 'This is the end.'}]"
