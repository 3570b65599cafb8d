"""Benchmarks of how time and memory grow with the size of generated pages and sites.

usage: python -m benchmarks.scale [pages] [parts] [sites] [moves]

If $OTHER_MDSEL is the command of another version, its search is measured beside this one's.
"""

import asyncio
import itertools
import os
import random
import shutil
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from benchmarks.measure import best, call, process, program, report, table_header

MDSEL = program("mdsel")
LARGE_PAGE = 100_000  # In characters. This is about the size of a long changelog.
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
VOCABULARY = random.Random(0).sample(["".join(parts) for parts in itertools.product(SYLLABLES, repeat=3)], 20_000)
# Word frequencies follow Zipf's law, as in real text.
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))


def words(rng, count):
    """Return `count` random words."""
    return " ".join(rng.choices(VOCABULARY, cum_weights=WEIGHTS, k=count))


SHAPES = {
    "prose": ("", lambda rng: f"{words(rng, 30)} *{words(rng, 2)}* [{words(rng, 2)}](a.md) {words(rng, 20)}.\n\n"),
    "a table": (
        "| a | b | c |\n|---|---|---|\n",
        lambda rng: f"| {words(rng, 2)} | `{words(rng, 1)}` | {words(rng, 6)} |\n",
    ),
    "a list": ("", lambda rng: f"- {words(rng, 8)}\n"),
    "many fences": ("", lambda rng: f"```sh\n{words(rng, 5)}\n{words(rng, 5)}\n```\n\n"),
    "headings with one title": ("", lambda rng: f"## Fixed\n\n{words(rng, 4)}\n\n"),
    "identical paragraphs": ("", lambda rng: "The same words stand here once again.\n\n"),
}


def page_of_shape(shape, size):
    """Return a page of at least `size` characters that repeats one of the SHAPES."""
    rng, (head, block) = random.Random(1), SHAPES[shape]
    parts, length = [head], 0
    while length < size:
        parts.append(block(rng))
        length += len(parts[-1])
    return "".join(parts)


def pages():
    """Measure how parsing and selecting scale with the size of a page."""
    import markdown

    import mdsel_ext
    from mdsel_ext.site.extensions import DEFAULT_EXTENSIONS

    def ours(text):
        document = mdsel_ext.parse(text)
        for node in document.walk():
            assert document.select(node.selector) == [node] and node.pin
        document.excerpt("document/page[1]?boundary=block")

    def plain(text):
        configs = {**DEFAULT_EXTENSIONS, "pymdownx.highlight": {"use_pygments": False}}
        markdown.markdown(text, extensions=list(configs), extension_configs=configs)

    for shape in SHAPES:
        large, small = (page_of_shape(shape, size) for size in (10 * LARGE_PAGE, LARGE_PAGE))
        costs = best(3, call(ours, large), call(ours, small), call(plain, large), call(plain, small))
        alone = f"Python-Markdown alone: {costs[2].cpu / costs[3].cpu:.1f}"
        report(f"{shape}, 1 MB / 100 kB", costs[0].cpu, costs[1].cpu, f"at most 13 ({alone})")


def parts():
    """Measure how selecting cells and links, and checking links, scale with their number."""
    import mdsel_ext

    def cells(count):
        rows = "".join(f"| name{number} | [{number}](a.md) |\n" for number in range(count))
        document = mdsel_ext.parse(f"| a | b |\n|---|---|\n{rows}")
        for node in document.select("cell") + document.select("link"):
            assert document.select(node.selector) == [node] and node.pin

    large, small = best(3, call(cells, 10_000), call(cells, 1_000))
    report("every cell and link of 10,000 / 1,000 rows", large.cpu, small.cpu, "at most 13")
    with tempfile.TemporaryDirectory() as scratch:
        checks = []
        for count in (1_000, 100):
            folder = Path(scratch, str(count))
            (folder / "docs").mkdir(parents=True)
            (folder / "mkdocs.yml").write_text("site_name: Generated")
            for number in range(count):
                # One link in ten is broken.
                sections = (f"## S{at}\n\n[a](p{(number + at) % count}.md#s{at + 10})\n\n" for at in range(100))
                (folder / f"docs/p{number}.md").write_text("".join(sections))
            checks.append(process(MDSEL, "check", "--links", folder, cache=folder / "cache", allowed=(1,)))
        large, small = best(2, *checks)
    report("cached check of 100,000 / 10,000 links", large.wall, small.wall, f"at most 13; {large.megabytes:.0f} MB")


def linking_files(shape, count):
    """Return the files of a site that has `count` links to the page a.md, apart from that page and the config."""
    links = [f"- [link {number}](a.md#a)\n" for number in range(count)]
    if shape == "in pages of 20 links":
        return {f"docs/p{start}.md": "".join(links[start : start + 20]) for start in range(0, count, 20)}
    if shape == "in one snippet":
        return {"docs/b.md": '--8<-- "links.txt"', "links.txt": "".join(links)}
    return {"docs/b.md": "".join(links) if shape == "in one list" else "- [link](a.md#a)\n- The same item\n" * count}


def moves():
    """Measure how `mv` scales with the number of links that it rewrites. Each run starts with an empty cache."""

    def move(folder, files):
        def run():
            shutil.rmtree(folder, ignore_errors=True)
            (folder / "docs").mkdir(parents=True)
            for name, text in files.items():
                (folder / name).write_text(text)
            cost = process(MDSEL, "mv", "a.md", "g/a.md", folder, cache=folder / "cache")()
            assert all("(a.md" not in (folder / name).read_text() for name in files if name != "docs/a.md")
            return cost

        return run

    site = {"mkdocs.yml": "markdown_extensions: [pymdownx.snippets]", "docs/a.md": "# A"}
    with tempfile.TemporaryDirectory() as scratch:
        for shape in ("in pages of 20 links", "in one list", "in one snippet", "in one list of repeated lines"):
            large, small = best(
                3, *(move(Path(scratch, "site"), site | linking_files(shape, n)) for n in (20_000, 2_000))
            )
            wanted = f"at most 13; {large.megabytes:.0f} MB"
            report(f"mv with 20,000 / 2,000 links {shape}", large.wall, small.wall, wanted)


def write_site(folder, count):
    """Write a site of `count` generated pages."""
    rng = random.Random(2)
    for number in range(count):
        sections = [
            f"## {words(rng, 3)}\n\n{words(rng, 45)} [{words(rng, 2)}](../part0/page0.md).\n\n{extra}\n"
            for extra in (
                f"- {words(rng, 6)}\n- {words(rng, 6)}\n- {words(rng, 6)}\n",
                f"```sh\n{words(rng, 8)}\n```\n",
                f"!!! note\n\n    {words(rng, 25)}\n",
                f"| a | b |\n|---|---|\n| {words(rng, 3)} | {words(rng, 8)} |\n",
                f"{words(rng, 60)}\n",
                f"{words(rng, 60)}\n",
            )
        ]
        path = folder / f"docs/part{number // 100}/page{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# {words(rng, 3)}\n\n" + "".join(sections))
    (folder / "mkdocs.yml").write_text(
        "site_name: Generated\nmarkdown_extensions: [admonition, pymdownx.superfences]\n"
    )


QUERIES = {"a rare word": [5_000], "two common words": [200, 300], "the tenth commonest word": [9]}


async def searches(folder, cache):
    """Compare the MCP server's search with grep, and with $OTHER_MDSEL if it is set."""
    from mcp import Client, StdioServerParameters

    def server(command):
        given = StdioServerParameters(command=command, args=["serve", str(folder)], env={"XDG_CACHE_HOME": str(cache)})
        return Client(given, read_timeout_seconds=600)

    async def timed(client, terms):
        start = time.perf_counter()
        reply = await client.call_tool("mdsel_search", {"query": " ".join(terms)})
        assert "::#" in reply.structured_content["content"]
        return time.perf_counter() - start

    async with AsyncExitStack() as stack:
        commands = filter(None, [MDSEL, os.environ.get("OTHER_MDSEL")])
        clients = [await stack.enter_async_context(server(command)) for command in commands]
        for kind, ranks in QUERIES.items():
            terms = [VOCABULARY[rank] for rank in ranks]
            rounds = [[await timed(client, terms) for client in clients] for _ in range(10)]
            ours, *others = map(min, zip(*rounds, strict=True))
            (grep,) = best(10, process("grep", "-ri", *(f"-e{term}" for term in terms), folder / "docs"))
            report(f"server's search / grep -ri, 10,000 pages, {kind}", ours, grep.wall, "under 1")
            for other in others:
                report(f"server's search / the other version's, {kind}", ours, other, "at most 1")


def sites():
    """Measure how the commands scale with the number of pages."""
    with tempfile.TemporaryDirectory() as scratch:
        folders = {count: Path(scratch, str(count)) for count in (100, 1_000, 10_000)}
        costs = {}
        for count, folder in folders.items():
            write_site(folder, count)
            for command in (["export", "--out", folder / "out"], ["index"]):
                shutil.rmtree(folder / "cache", ignore_errors=True)
                costs[command[0], count] = process(MDSEL, *command, folder, cache=folder / "cache")()
        for command in ("index", "export"):
            for few, many in itertools.pairwise(folders):
                cost = costs[command, many]
                wanted = f"at most 13; the largest process took {cost.megabytes:.0f} MB"
                report(f"cold {command}, {many:,} / {few:,} pages", cost.wall, costs[command, few].wall, wanted)
        selects = [
            process(MDSEL, "select", "part0/page7::block:code[0]", f, cache=f / "cache") for f in folders.values()
        ]
        small, _, large = best(30, *selects)
        report("cached select, 10,000 / 100 pages", large.wall, small.wall, "at most 1.5")
        edits = [
            process(MDSEL, "edit", "part0/page7::block:code[0]", f, "--after", "New.", "--dry-run", cache=f / "cache")
            for f in folders.values()
        ]
        small, _, large = best(10, *edits)
        report("an edit, 10,000 / 100 pages", large.wall, small.wall, "about 1")
        asyncio.run(searches(folders[10_000], folders[10_000] / "cache"))


if __name__ == "__main__":
    table_header()
    # Sites run first, while this process is small, because a child's peak memory starts from its parent's.
    for part in sys.argv[1:] or ("sites", "moves", "pages", "parts"):
        {"pages": pages, "parts": parts, "sites": sites, "moves": moves}[part]()
