import asyncio
import os
import shutil

import pytest

mcp = pytest.importorskip("mcp", reason="the server needs the extra `mcp`")


def talk(conversation, *arguments):
    """Start `mdsel serve` with `arguments`, and run `conversation(client, call)` against it."""

    async def run():
        words = ["serve", *(arguments or ["docs"])]
        server = mcp.StdioServerParameters(command=shutil.which("mdsel"), args=words, env=dict(os.environ))
        async with mcp.Client(server, read_timeout_seconds=60) as client:

            async def call(tool, **arguments):
                reply = await client.call_tool(f"mdsel_{tool}", arguments)
                return (
                    reply.content[0].text
                    if reply.is_error
                    else {**reply.structured_content, "text": reply.content[0].text}
                )

            await conversation(client, call)

    asyncio.run(run())
