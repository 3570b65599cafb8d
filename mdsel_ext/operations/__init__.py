"""The operations that the command and the MCP server share. Each has a module, and `table.py` lists them all."""
