import asyncio
import json
import os
import shutil

import pytest

mcp = pytest.importorskip("mcp", reason="the server needs the extra `mcp`")

BIG = "# Big\n\n" + "\n\n".join(f"Paragraph {number} tells of the tide. " * 20 + "End." for number in range(1100))
SITE = {
    "docs/big.md": BIG,
    "docs/guide/knots.md": "# Knots\n\n## Bowline\n\nMake a loop.\n\n```\nloop\n```\n",
    "private.md": "# Secret",
}


def talk(conversation):
    async def run():
        server = mcp.StdioServerParameters(command=shutil.which("mdsel"), args=["serve", "docs"], env=dict(os.environ))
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


def test_from_a_question_to_a_block_and_through_a_large_page(write):
    write(SITE)

    async def conversation(client, call):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["mdsel_index", "mdsel_select", "mdsel_read", "mdsel_search"]
        assert all(tool.output_schema and tool.annotations.read_only_hint for tool in tools)

        assert (await call("search", query="loops"))["content"].split("\n")[1] == "guide/knots::#bowline"
        assert (await call("select", selector="guide/knots::#bowline/block:code[0]"))["content"] == "```\nloop\n```"
        assert "try guide/knots::#bowline" in await call("select", selector="knots::#bowlin")
        assert "Next page: big::document/page[1]" in (await call("select", selector="big.md"))["notes"]

        parts = [await call("select", selector="big.md", full=True)]
        write({"docs/big.md": "# Edited"})
        while (window := parts[-1]["window"])["has_more"]:
            assert window["next_cursor"] in parts[-1]["text"] and len(parts[-1]["content"]) <= 25_000
            parts.append(
                await call("select", selector="big.md", cursor=window["next_cursor"], context_id=window["context_id"])
            )
        assert len(BIG) > 700_000 and "".join(part["content"] for part in parts) == BIG

        assert (await call("select", selector="big.md"))["content"] == "# Edited"
        for words in range(1, 20):
            write({"docs/big.md": "word " * words})
            await call("select", selector="big.md")
        assert "STALE_CONTEXT" in await call("select", selector="big.md", context_id=window["context_id"])

    talk(conversation)


def test_listing_reading_and_bad_calls(write):
    write({**SITE, "docs/big.md": "# Big\n\n" + "A paragraph of some words.\n\n" * 200, "docs/bad.md": b"\xff"})

    async def conversation(client, call):
        listing = await call("index")
        assert (
            listing["content"].split("\n")[1] == "guide/knots::document  Knots  (6 words)"
            and "bad.md" in listing["notes"][0]
        )
        assert "guide/knots::#bowline" in (await call("index", namespace="knots"))["content"]
        assert (await call("search", query="loop paragraph", paths="guide"))["content"].count("::") == 1
        assert (await call("select", selector="knots::heading", selectors=["big::#x"]))["content"].count(
            "<guide/knots::"
        ) == 2

        read = await call("read", selector="big::#big", include_content="structured", cursor='{"limit": 1000}')
        assert read["window"]["has_more"] and 500 < len(json.dumps(read["content_tree"])) <= 1000

        for tool, arguments, words in [
            ("select", {"selector": "../private.md"}, "UNKNOWN_NAMESPACE"),
            ("index", {"paths": [os.path.abspath("private.md")]}, "UNKNOWN_NAMESPACE"),
            ("select", {"selector": "x" * 9999}, "4,096"),
            ("select", {"selector": "bad.md"}, "UTF-8"),
            ("select", {"selector": "a\0b::root"}, "UNKNOWN_NAMESPACE"),
            ("read", {"selector": "root", "depth": 11}, "10"),
            ("search", {}, "query"),
        ]:
            assert words in await call(tool, **arguments)
        write({"docs/new.md": "# Anchors"})
        assert "new::#anchors" in (await call("search", query="anchor"))["content"]

    talk(conversation)
