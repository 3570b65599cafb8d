"""The `mdsel_edit` tool, which is the only one that writes files."""

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from mdsel_ext.excerpts.windows import window
from mdsel_ext.mcp.answers import Answers
from mdsel_ext.mcp.lean_server import LeanServer
from mdsel_ext.mcp.texts import ToolFailure

_MOST_WARNINGS = 50


def add_edit_tool(server: LeanServer, answers: Answers) -> None:
    """Register `mdsel_edit` with the server."""
    hints = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=False, open_world_hint=False)

    @server.tool(
        annotations=hints,
        description="Replace the literal text `old`, which must occur once in the matches unless `all`, with `new`. Or "
        "pass one node's pin from mdsel_select, and one of replace, before, after, append (unindented Markdown) or "
        "delete. ?heading=omit keeps a section's heading. dry_run only shows the patch.",
    )
    def mdsel_edit(
        selector: str,
        old: str = "",
        new: str | None = None,
        all: bool = False,
        pin: str = "",
        replace: str = "",
        before: str = "",
        after: str = "",
        append: str = "",
        delete: bool = False,
        dry_run: bool = False,
    ) -> CallToolResult:
        arguments = {"replace": replace, "before": before, "after": after, "append": append, "old": old}
        texts = {name: text for name, text in arguments.items() if text}
        texts |= {"new": new} if new or (old and new is not None) else {}  # With `old`, an empty `new` removes it.
        try:
            outcome = answers.edit(selector, pin, dry_run, delete=delete, all=all, **texts)
        except ToolFailure as error:
            raise ToolError(str(error)) from None
        patch = window(outcome.patch)  # Keep only as much as fits in one reply.
        notes = list(outcome.warnings[:_MOST_WARNINGS])
        if len(outcome.warnings) > _MOST_WARNINGS:
            notes.append(f"There are {len(outcome.warnings) - _MOST_WARNINGS} more warnings.")
        if patch.has_more:
            notes.append("The patch is too long to show in full.")
        written = f"{outcome.files[0]} was" if len(outcome.files) == 1 else f"{len(outcome.files)} files were"
        status = "Nothing was written." if dry_run or not outcome.files else f"{written} written."
        address = f" The node is {outcome.selector}?pin={outcome.pin}" if outcome.selector else ""
        notes.append(status + address)
        fields = {"files": outcome.files, "selector": outcome.selector, "pin": outcome.pin, "notes": notes}
        text = TextContent(type="text", text="\n".join([patch.content, *notes]))
        return CallToolResult(content=[text], structured_content={"content": patch.content, **fields})
