"""The MCP server, which passes tool calls to the operations and paginates their replies.

`server.py` declares the tools, `texts.py` writes each tool's full text, and `answers.py` cuts that text to the
size that the client asks for.
"""
