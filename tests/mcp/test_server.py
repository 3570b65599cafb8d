import json
import os

from tests.mcp.talking import talk

BIG = "# Big\n\n" + "\n\n".join(f"Paragraph {number} tells of the tide. " * 20 + "End." for number in range(1100))
SITE = {
    "docs/big.md": BIG,
    "docs/guide/knots.md": "# Knots\n\n## Bowline\n\nMake a loop.\n\n```\nloop\n```\n",
    "private.md": "# Secret",
}


def test_search_select_and_read_a_large_page_in_windows(write):
    write(SITE)

    async def conversation(client, call):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == [
            "mdsel_index",
            "mdsel_select",
            "mdsel_read",
            "mdsel_search",
            "mdsel_links",
        ]
        assert all(tool.output_schema and tool.annotations.read_only_hint for tool in tools)
        assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) <= 8_000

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
            ("search", {"q": "tide"}, "Did you mean query?"),
            ("select", {"selector": "root", "maxwords": 9}, "Did you mean max_words?"),
            ("select", {}, "Pass `selector`"),
            ("select", {"selector": "big.md", "cursor": "page:99"}, "past the end"),
        ]:
            assert words in await call(tool, **arguments)
        write({"docs/new.md": "# Anchors"})
        assert "new::#anchors" in (await call("search", query="anchor"))["content"]

    talk(conversation)


async def all_replies(call, tool, **arguments):
    """Call a tool, follow `next` to the end, and return every reply."""
    replies = [await call(tool, **arguments)]
    while "next" in replies[-1]:
        assert replies[-1]["next"]["cursor"] in replies[-1]["text"] and "This is the end" not in replies[-1]["text"]
        replies.append(await call(tool, **arguments, **replies[-1]["next"]))
    assert "This is the end" in replies[-1]["text"]
    return replies


def test_next_continues_through_pages_windows_and_hits(write):
    page = "\n\n".join(f"## Tide {number}\n\n" + "The tide is high today. " * 60 for number in range(30)).strip()
    write({"mkdocs.yml": "site_url: https://example.org/", "docs/a.md": page, "docs/b.md": "---\nx: [\n---\n# Broken"})

    async def conversation(client, call):
        pages = await all_replies(call, "select", selector="a.md")
        assert "".join(reply["content"] for reply in pages).replace(" [truncated]", " ").split() == page.split()
        both = await all_replies(call, "select", selectors=["a::#tide-1", "a::#tide-2"], max_words=200, limit=1_000)
        assert "".join(reply["content"] for reply in both).count("today.") == 120

        found = await all_replies(call, "search", query="tide")
        assert len({hit["selector"] for reply in found for hit in reply["results"]}) == 30
        assert all(len(json.dumps({**reply, "text": ""})) <= 6_000 for reply in found)
        assert ["snippet" in hit for hit in found[0]["results"]][4:6] == [True, False]
        hit = next(hit for reply in found for hit in reply["results"] if hit["selector"] == "a::#tide-1")
        assert (hit["file"], hit["lines"], hit["url"]) == ("docs/a.md", [5, 7], "https://example.org/a/#tide-1")
        assert "docs/a.md:5-7  302 words  https://example.org/a/#tide-1" in "".join(reply["text"] for reply in found)
        assert "b.md" not in json.dumps([found, pages]) and "YAML" in (await call("select", selector="b.md"))["text"]

        other = await call("select", selector="a::#tide-1", context_id=pages[0]["window"]["context_id"])
        assert "STALE_CONTEXT" in other
        whole = await call("select", selector="a.md", full=True, context_id=pages[0]["window"]["context_id"])
        assert whole["content"].startswith(page[:20_000])

    talk(conversation, ".")


def test_several_sites_are_named_and_can_be_chosen_by_paths(write):
    for folder, name in (("one", "Kiln"), ("two", "Tides")):
        write({f"{folder}/mkdocs.yml": f"site_name: {name}", f"{folder}/docs/index.md": "# Rope"})
        write({f"{folder}/docs/{folder}-only.md": "# More\n\nRope and --no-knot."})

    async def conversation(client, call):
        assert '"Kiln" (2 pages), "Tides" (2 pages)' in client.instructions
        for path in ("tides", "two", "two/mkdocs.yml"):
            assert [hit["site"] for hit in (await call("search", query="rope", paths=path))["results"]] == ["Tides"] * 2
        assert "The sites are Kiln, Tides" in await call("search", query="rope", paths="three")
        assert (await call("select", selector="index.md", paths="Kiln"))["matches"][0]["file"] == "one/docs/index.md"
        assert "two-only::document  More  (4 words)  [Tides]" in (await call("index"))["content"]
        assert "[Kiln] one/docs/one-only.md:1-3" in (await call("search", query="--no-k", exact=True))["text"]

    talk(conversation, "one", "two")


def test_a_server_that_ranks_by_meaning(write):
    write({"docs/a.md": "## Payment\n\nInvoices are due monthly.\n\n## Knots\n\nTie a rope."})

    async def conversation(client, call):
        assert (await call("search", query="billing"))["results"][0]["selector"] == "a::#payment"
        assert "results" not in await call("search", query="billing", exact=True)

    talk(conversation, "docs", "--semantic")


def test_links_and_parts(write):
    write({"docs/a.md": "# A\n\n[b](b.md#b) [dead](c.md)\n\n| k | v |\n|---|---|\n| x | 1 |", "docs/b.md": "# B"})

    async def conversation(client, call):
        assert (await call("links", to="b"))["content"] == "docs/a.md:3: ok link b.md#b -> b::#b"
        assert [link["url"] for link in (await call("links", status="broken", **{"from": "a"}))["links"]] == ["c.md"]
        assert (await call("select", selector="row[title=x]/cell[title=v]"))["content"] == "1"

    talk(conversation)


def test_a_refused_edit_has_the_same_advice_as_on_the_command_line(write, mdsel):
    write({"a.md": "# A\n\nOne.\n\nTwo.\n"})
    (error,) = mdsel("edit", "a::block:paragraph[0]", "--replace", "<div>").json["errors"]
    assert error["code"] == "EDIT_SPILLS"

    async def conversation(client, call):
        pin = (await call("select", selector="a::block:paragraph[0]"))["matches"][0]["pin"]
        assert error["message"] in await call("edit", selector="a::block:paragraph[0]", pin=pin, replace="<div>")

    talk(conversation, ".", "--allow-edits")


def test_a_long_error_or_note_keeps_its_end_and_shows_the_cut(write):
    write({"docs/a.md": "# A\n", "docs/b.md": "# B\n"})
    missing = "x" * 700 + "::#a"

    async def conversation(client, call):
        error = await call("select", selector=missing, paths=["a.md"])
        note = (await call("select", selectors=["a::#a", missing], paths=["a.md"]))["notes"][-1]
        assert all("There is no page x" in text and "x…x" in text for text in (error, note))
        assert error.endswith("Only the pages in `paths` were searched.\n  try a::#a")
        assert note.endswith("Only the pages in `paths` were searched. Try: a::#a")
        assert len(note) == 300 and len(error) <= 1_000

    talk(conversation)


def test_edits_are_off_by_default_and_require_a_pin(write):
    root = write({"mkdocs.yml": "", "docs/a.md": "# A\n\nOld.\n", "README.md": "Mine.\n"})

    async def refusing(client, call):
        assert "Unknown tool" in await call("edit", selector="a::block", delete=True)

    async def allowing(client, call):
        assert (await client.list_tools()).tools[-1].annotations.destructive_hint
        assert "needs the node's pin" in await call("edit", selector="a::block", delete=True)
        pins = [(await call("select", selector=f"{name}::block"))["matches"][0]["pin"] for name in ("a", "README")]
        assert "NOT_EDITABLE" in await call("edit", selector="README::block", pin=pins[1], delete=True)
        change = {"selector": "a::block", "pin": pins[0], "replace": '["New"]'}
        assert '+["New"]' in (await call("edit", **change, dry_run=True))["content"]
        done = await call("edit", **change)
        assert (await call("select", selector=f"{done['selector']}?pin={done['pin']}"))["content"] == '["New"]'
        assert "STALE_PIN" in await call("edit", **change)

    talk(refusing, ".")
    talk(allowing, ".", "--allow-edits")
    assert (root / "docs/a.md").read_text() == '# A\n\n["New"]\n'


def test_old_and_new_need_no_pin_and_are_the_remedy_for_a_truncated_excerpt(write):
    long = "# Long\n\nFix teh typo.\n" + "".join(f"\nParagraph {number} tells of the tide.\n" for number in range(300))
    root = write({"mkdocs.yml": "", "docs/a.md": long, "docs/b.md": "`null` 1.2\n\n1.2\n", "README.md": "1.2"})

    async def conversation(client, call):
        first = await call("select", selector="a#long")
        second = await call("select", selector="a#long", **first["next"])
        own_size = await call("select", selector="a#long", limit=7_777)
        middle = await call("select", selector="a#long/page[1]", max_words=700, boundary="block")
        for reply in (first, second, own_size, middle):
            change = {"pin": reply["matches"][0]["pin"], "replace": reply["content"].replace("teh", "the")}
            refusal = await call("edit", selector="a#long", **change)
            assert "TRUNCATED_TEXT" in refusal and "--old" in refusal and "--full" in refusal
        assert (await call("edit", selector="a#long", old="teh", new="the"))["files"] == ["docs/a.md"]

        several = await call("select", selector="b::block")
        assert len(several["matches"]) == 2 and all(match["pin"] in several["text"] for match in several["matches"])
        assert "NOT_ONE_MATCH" in await call("edit", selector="b::block", old="1.2", new="1.3")
        assert "BAD_ARGUMENT" in await call("edit", selector="b::block", old="null")
        assert "NOT_EDITABLE" in await call("edit", selector="README::block", old="1.2", new="1.3")
        await call("edit", selector="block", old="1.2", new="[1, 3]", all=True)
        await call("edit", selector="block", old="null", new="{}")
        await call("edit", selector="block", old="`{}` ", new="")

    talk(conversation, ".", "--allow-edits")
    assert (root / "docs/a.md").read_text() == long.replace("teh", "the")
    assert (root / "docs/b.md").read_text() == "[1, 3]\n\n[1, 3]\n"


def test_a_repository_is_served_as_github_shows_it(write):
    project = write({"mkdocs.yml": "site_name: s", "docs/a.md": "# A", "NEWS.md": "## 1.1\n\n- Zircon\n  - is gone\n"})

    async def with_the_option(client, call):
        assert "NEWS::#1.1" in (await call("search", query="zircon"))["content"]
        assert (
            "NEWS.md was written"
            in (await call("edit", selector="NEWS::block:list[1]", old="gone", new="back"))["text"]
        )
        assert "  - is back" in (await call("select", selector="NEWS::block:item[0]"))["content"]

    async def without_it(client, call):
        assert (await call("select", selector="NEWS::block:item[0]"))["text"].count("--github") == 1

    talk(with_the_option, ".", "--github", "--allow-edits")
    talk(without_it, "NEWS.md")
    assert (project / "NEWS.md").read_text().endswith("  - is back\n")
