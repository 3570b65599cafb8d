"""The MCP server. It adapts tool calls to the operations, and pages their replies."""
