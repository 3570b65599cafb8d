"""The MCP server: four read-only tools, which pass their arguments to the operations."""

import json
from collections.abc import Callable
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BaseModel, BeforeValidator, Field

from mdsel_ext._version import __version__
from mdsel_ext.excerpts.outline import View
from mdsel_ext.mcp.answers import Answer, Answers, Failed, Paging
from mdsel_ext.sources.protocol import PageSource

_SELECTORS = """
A selector is PAGE::PATH, or a link such as guide/install.md#pip. Each step of a path looks inside the one before:
  #name (a section, by its heading), document (the whole page), root (before the first heading), heading:h2[0],
  block:TYPE[i] (paragraph, list, item, table, code, admonition, tab, blockquote, definition, footnote).
Indexes start at 0; [-1] and [1:3] work; without one you get all. Filters: [title=uv], [lang=python], [text*=proxy].
Example: guide/install::#pip/block:tab[title=uv]/block:code[0]. A miss suggests selectors that work."""

_as_list = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Selector = Annotated[str, Field(description="For example guide/install::#pip/block:code[0].")]
_More = Annotated[list[str] | None, _as_list, Field(description="Further selectors, to get in the same call.")]
_Paths = Annotated[list[str] | None, _as_list, Field(description="Only these of the served pages or folders.")]
_Offset = Annotated[int | None, Field(ge=0, description="The character at which the window starts.")]
_Limit = Annotated[int | None, Field(ge=1_000, le=100_000, description="Characters in the window (25,000).")]
# The SDK decodes an argument that looks like JSON, and a cursor may be JSON.
_Cursor = Annotated[str | dict[str, Any] | None, Field(description="The next_cursor of the reply before.")]
_Context = Annotated[str, Field(description="From the reply before, to go on in the same version of the text.")]
_Mode = Annotated[
    Literal["none", "markdown", "structured"], Field(description="structured gives each node's selector.")
]
_Depth = Annotated[int, Field(ge=0, le=10, description="Levels to show.")]
_Children = Annotated[int, Field(ge=1, le=1_000, description="Nodes to show, across all levels.")]
_Length = Annotated[int, Field(ge=100, le=500_000, description="Characters of outline for each node.")]


class WindowInfo(BaseModel):
    total: int
    offset: int
    limit: int
    has_more: bool
    next_cursor: str | None = None
    chunk_index: int
    total_chunks: int
    tokens: int
    total_tokens: int
    context_id: str
    context_before: str | None = None


class Output(BaseModel):
    content: str = Field(description="One window of the text.")
    window: WindowInfo
    notes: list[str] | None = Field(None, description="The match's address, its next page, and any warnings.")
    content_tree: list[dict[str, Any]] | None = Field(None, description="For include_content=structured.")


_Result = Annotated[CallToolResult, Output]


def build_server(source: PageSource) -> MCPServer:
    answers = Answers(source)
    instructions = (
        "Reads documentation. Find a section with mdsel_search, then get it or one of its blocks with mdsel_select."
    )
    server = MCPServer("mdsel", instructions=instructions, version=__version__, log_level="WARNING")
    hints = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False)

    @server.tool(
        annotations=hints,
        description="List the pages. With `namespace`, outline that page: each heading with its selector "
        "(such as guide/install::#pip, for mdsel_select) and its word count.",
    )
    def mdsel_index(
        namespace: Annotated[str, Field(description="The page to outline, such as guide/install.")] = "",
        paths: _Paths = None,
        offset: _Offset = None,
        limit: _Limit = None,
        cursor: _Cursor = None,
        context_id: _Context = "",
    ) -> _Result:
        return _result(
            answers.index, [namespace] if namespace else paths or [], _paging(offset, limit, cursor, context_id)
        )

    @server.tool(
        annotations=hints,
        description="Get the exact Markdown of a section or block. Over max_words (500) it is truncated: "
        "add /page[1] to the selector, or pass full=true and follow next_cursor." + _SELECTORS,
    )
    def mdsel_select(
        selector: _Selector,
        selectors: _More = None,
        paths: _Paths = None,
        full: Annotated[bool, Field(description="Do not truncate.")] = False,
        max_words: Annotated[int | None, Field(ge=1, description="Words in a page.")] = None,
        boundary: Annotated[Literal["word", "block"], Field(description="Where pages are cut.")] = "word",
        portable: Annotated[bool, Field(description="Add the link and footnote definitions in use.")] = False,
        format: Literal["markdown", "text", "html"] = "markdown",
        offset: _Offset = None,
        limit: _Limit = None,
        cursor: _Cursor = None,
        context_id: _Context = "",
    ) -> _Result:
        return _result(
            answers.select,
            paths or [],
            _paging(offset, limit, cursor, context_id),
            selectors=[selector, *(selectors or [])],
            max_words=max_words,
            full=full,
            boundary=boundary,
            portable=portable,
            format=format,
        )

    @server.tool(
        annotations=hints, description="Skim what is under a page or section, one line for each block." + _SELECTORS
    )
    def mdsel_read(
        selector: _Selector,
        paths: _Paths = None,
        include_content: _Mode = "markdown",
        depth: _Depth = 5,
        child_limit: _Children = 100,
        max_content_length: _Length = 100_000,
        offset: _Offset = None,
        limit: _Limit = None,
        cursor: _Cursor = None,
        context_id: _Context = "",
    ) -> _Result:
        view = View(include_content, depth, child_limit, max_content_length)._asdict()
        paging = _paging(offset, limit, cursor, context_id)
        return _result(answers.read, paths or [], paging, selectors=[selector], **view)

    @server.tool(
        annotations=hints,
        description="Find the sections that match some words best. Each hit has a snippet and a selector for "
        "mdsel_select; add /block:code[0] or /block:table[0] to the selector to get just that block.",
    )
    def mdsel_search(
        query: Annotated[str, Field(description="Plain words. Nothing in it is syntax.")],
        paths: _Paths = None,
        max_results: Annotated[int, Field(ge=1, le=150)] = 50,
        include_content: _Mode = "none",
        depth: _Depth = 5,
        child_limit: _Children = 100,
        max_content_length: _Length = 3_000,
        offset: _Offset = None,
        limit: _Limit = None,
        cursor: _Cursor = None,
        context_id: _Context = "",
    ) -> _Result:
        view = View(include_content, depth, child_limit, max_content_length)._asdict()
        paging = _paging(offset, limit, cursor, context_id)
        return _result(answers.search, paths or [], paging, query=query, max_results=max_results, **view)

    return server


def _paging(offset: int | None, limit: int | None, cursor: str | dict[str, Any] | None, context_id: str) -> Paging:
    return Paging(
        offset, limit, json.dumps(cursor) if isinstance(cursor, dict) else cursor, context_id=context_id or None
    )


def _result(operation: Callable[..., Answer], paths: list[str], paging: Paging, **options: Any) -> CallToolResult:
    try:
        part, notes, tree = operation(paths, paging, **options)
    except Failed as error:
        raise ToolError(str(error)) from None
    onward = f'Go on with the same arguments, cursor="{part.next_cursor}" and context_id="{part.context_id}".'
    size = f"Part {part.chunk_index} of {part.total_chunks}, {part.tokens} of {part.total_tokens} tokens."
    status = f"[{size} {onward if part.has_more else 'This is the end.'}]"
    output = Output(content=part.content, window=WindowInfo(**part.metadata()), notes=notes or None, content_tree=tree)
    text = "\n".join([part.content, "", *notes, status])
    return CallToolResult(
        content=[TextContent(type="text", text=text)], structured_content=output.model_dump(exclude_none=True)
    )
