"""Adjustments to the MCP SDK's server."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool

_OUTPUT_SCHEMA = {
    "type": "object",
    "properties": {"content": {"type": "string"}, "window": {"type": "object"}},
    "required": ["content"],
}
# Names that agents often guess, mapped to the real argument. A search for similar spellings would miss these.
_SYNONYMS = {
    **dict.fromkeys(("q", "text", "term", "terms", "search", "keywords", "question", "pattern"), "query"),
    **dict.fromkeys(("page", "file", "files", "site", "sites", "folder", "include"), "paths"),
    **dict.fromkeys(("n", "k", "top_k", "count", "num_results"), "max_results"),
    **dict.fromkeys(("id", "section", "address", "url"), "selector"),
    "next_cursor": "cursor",
}


class LeanServer(MCPServer[Any]):
    """An MCP server that shortens its tool schemas, to save an agent's tokens, and rejects unknown arguments."""

    _arguments: Mapping[str, list[str]] = {}  # Each tool's argument names, filled in on the first call.

    async def list_tools(self) -> list[Tool]:
        return [
            tool.model_copy(update={"input_schema": _shorten(tool.input_schema), "output_schema": _OUTPUT_SCHEMA})
            for tool in await super().list_tools()
        ]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """Call a tool, but raise ToolError for an unknown argument, which the SDK would silently ignore."""
        if name not in self._arguments:
            self._arguments = {tool.name: list(tool.input_schema["properties"]) for tool in await super().list_tools()}
        known = self._arguments.get(name)
        if known and (unknown := [argument for argument in arguments if argument not in known]):
            raise ToolError(_explain_unknown(name, unknown[0][:80], known))
        return await super().call_tool(name, arguments, context)


def _explain_unknown(tool: str, argument: str, known: list[str]) -> str:
    """Return the error message for an unknown argument, with the name that was probably meant."""
    guesses = [_SYNONYMS[argument]] if _SYNONYMS.get(argument) in known else get_close_matches(argument, known, 1)
    hint = f" Did you mean {guesses[0]}?" if guesses else ""
    return f"BAD_ARGUMENT: {tool} has no argument {argument}.{hint} Its arguments are {', '.join(known)}."


def _shorten(schema: dict[str, Any]) -> dict[str, Any]:
    """Return an input schema without titles or empty defaults, and with only the first type of each argument."""
    properties = {}
    for name, fields in schema["properties"].items():
        first_type = fields.get("anyOf", [{}])[0]  # For `int | None`, this is the schema of `int`.
        fields = {**first_type, **fields}
        omitted = ("title", "anyOf") if fields.get("default") else ("title", "anyOf", "default")
        properties[name] = {key: value for key, value in fields.items() if key not in omitted}
    required = {"required": schema["required"]} if "required" in schema else {}
    return {"type": "object", "properties": properties, **required}
