"""The `mdsel_edit` tool, which is the only one that writes files."""

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from mdsel_ext.excerpts.windows import window
from mdsel_ext.mcp.answers import Answers
from mdsel_ext.mcp.lean_server import LeanServer
from mdsel_ext.mcp.texts import ToolFailure


def add_edit_tool(server: LeanServer, answers: Answers) -> None:
    """Register `mdsel_edit` with the server."""
    hints = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=False, open_world_hint=False)

    @server.tool(
        annotations=hints,
        description="Change one section, block, row or cell. Pass its pin (content hash) from mdsel_select, and one of "
        "replace, before, after, append (unindented Markdown) or delete. Add ?heading=omit to the selector to keep a "
        "section's heading. dry_run only shows the patch.",
    )
    def mdsel_edit(
        selector: str,
        pin: str = "",
        replace: str = "",
        before: str = "",
        after: str = "",
        append: str = "",
        delete: bool = False,
        dry_run: bool = False,
    ) -> CallToolResult:
        arguments = {"replace": replace, "before": before, "after": after, "append": append}
        texts = {name: text for name, text in arguments.items() if text}
        try:
            outcome = answers.edit(selector, pin, dry_run, delete, **texts)
        except ToolFailure as error:
            raise ToolError(str(error)) from None
        patch = window(outcome.patch)  # Keep only as much as fits in one reply.
        notes = list(outcome.warnings)
        if patch.has_more:
            notes.append("The patch is too long to show in full.")
        status = "Nothing was written." if dry_run or not outcome.files else f"{outcome.files[0]} was written."
        address = f" The node is {outcome.selector}?pin={outcome.pin}" if outcome.selector else ""
        notes.append(status + address)
        fields = {"files": outcome.files, "selector": outcome.selector, "pin": outcome.pin, "notes": notes}
        text = TextContent(type="text", text="\n".join([patch.content, *notes]))
        return CallToolResult(content=[text], structured_content={"content": patch.content, **fields})
