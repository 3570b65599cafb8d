import re

import markdown
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mdsel_ext import check, load, parse
from mdsel_ext.parsing.parser import Parser

TOOLS = """# Tools

## Care

Oil it.

Winter
------

### Deep

```sh
oil --all
```

One two three. Four five six.
"""


@pytest.fixture
def embedding_page(write):
    """Return a function that writes `host.md`, `tools.md` and any other pages, and loads `host.md`."""

    def embedding_page(text, **files):
        write({"host.md": text, "tools.md": TOOLS, **{f"{name}.md": content for name, content in files.items()}})
        return load()["host"]

    return embedding_page


@pytest.mark.parametrize(
    ("written", "expanded"),
    [
        ('### H\n--mdsel-- "tools.md#care"\nafter', "### H\n\n#### Care\n\nOil it.\n\nafter"),
        ('### H\n\n--mdsel-- "tools.md#care?heading=keep"', "### H\n\n## Care\n\nOil it."),
        ('### H\n\n--mdsel-- "tools::#care?heading=omit"', "### H\n\nOil it."),
        (
            '##### H\n\n--mdsel-- "tools.md#winter?max_words=4"',
            "##### H\n\n###### Winter\n\n\n###### Deep\n\n[Read more](tools.md#winter)",
        ),
        ('- a\n\n    --mdsel-- "tools.md#deep/block:code"', "- a\n\n    ```sh\n    oil --all\n    ```"),
        ('> --mdsel-- "./tools.md#care/block"', "> Oil it."),
        ('```\n$ run\n--mdsel-- "tools.md/block:code[0]"\n```', "```\n$ run\noil --all\n```"),
        ('```\n--mdsel-- "tools.md#deep?full=true"\n```', "````\n" + TOOLS[TOOLS.index("### Deep") :] + "````"),
        ('<!--\n--mdsel-- "gone.md"\n-->', '<!--\n--mdsel-- "gone.md"\n-->'),
        ('--mdsel-- "tools.md#care/block?max_words=1&full=true"', "Oil it."),
        (';--mdsel-- "tools.md"', '--mdsel-- "tools.md"'),
        ('# A\n\ntext\n\n# B\n\n--mdsel-- "#a/block[0]"', "# A\n\ntext\n\n# B\n\ntext"),
        ('--mdsel-- "tools.md#care"\n\n## Care', "## Care {#care-2}\n\nOil it.\n\n## Care"),
    ],
)
def test_expansion(embedding_page, written, expanded):
    doc = embedding_page(written)
    assert (doc.select_one("document").markdown, doc.warnings) == (expanded, [])


def test_embedded_blocks_are_nodes_at_the_embed_s_line(embedding_page):
    doc = embedding_page('# H\n\n=== "T"\n\n    --mdsel-- "middle.md"', middle='--mdsel-- "tools.md#deep"')
    code = doc.select_one("block:tab/#deep/block:code")
    assert (code.lines, code.markdown, code.parent.type) == ((5, 5), "```sh\noil --all\n```", "heading:h2")


def test_with_plain_python_markdown_links_labels_and_ids_do_not_collide(write):
    write(
        {
            "docs/sub/part.md": (
                "## Part {#same}\n\n[r] [x][r] [up](../b.md) [here](#same) ![i](i.png)[^n] TLA\n\n"
                "# End\n\n[r]: theirs.md\n\n[^n]: Theirs.\n\n*[TLA]: Acronym"
            ),
            "docs/sub/i.png": "",
        }
    )
    md = markdown.Markdown(extensions=["extra", "toc", "mdsel"], extension_configs={"mdsel": {"docs_dir": "docs"}})
    html = md.convert('# Host {#same}\n\n[r][^n]\n\n--mdsel-- "sub/part.md#same"\n\n[r]: ours.md\n\n[^n]: Ours.')
    links = [link for link in re.findall(r'(?:href|src)="([^"]*)"', html) if "fnref" not in link]
    assert links == [
        "ours.md",
        "#fn:n",
        "sub/theirs.md",
        "sub/theirs.md",
        "b.md",
        "sub/part.md#same",
        "sub/i.png",
        "#fn:n-2",
    ]
    assert [node.id for node in md.mdsel.select("heading")] == ["same", "same-2"] and 'title="Acronym"' in html
    assert [node.text for node in md.mdsel.select("block:footnote")] == ["Theirs.", "Ours."][::-1]

    write({"docs/sub/part.md": "## Edited {#same}"})
    assert "Edited" in md.reset().convert('--mdsel-- "sub/part.md#same"')


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('--mdsel-- "tools.md#cair"', "Try: tools::#care"),
        ('--mdsel-- "tool.md#care"', "no page tool.md"),
        ('--mdsel-- "tools.md#care?pin=abc"', "has changed"),
        ('--mdsel-- "tools.md#care', "closing quote"),
        ("--mdsel-- tools.md", "closing quote"),
        ('--mdsel-- "tools.md#care/page[5]"', "has 1 page"),
        ('--mdsel-- "#h"', "cycle: host.md:3 -> host.md:3"),
        ('--mdsel-- "back.md"', "cycle: back.md:1 -> host.md:3 -> back.md:1"),
    ],
)
def test_a_failed_embed_stays_and_warns(embedding_page, line, words):
    doc = embedding_page(f"# H\n\n{line}", back='--mdsel-- "host.md#h"')
    (warning,) = doc.warnings
    assert warning.startswith("host.md:3: ") and words in warning and line in doc.select_one("#h").markdown


def test_a_nested_embed_s_failure_is_reported_by_the_embedding_page(embedding_page):
    doc = embedding_page('--mdsel-- "b.md"', b='kept\n\n--mdsel-- "gone.md"')
    assert doc.select_one("block").text == "kept" and "failed, at b.md:3" in doc.warnings[0]


def test_pages_may_embed_parts_of_each_other(embedding_page):
    doc = embedding_page(
        '# A\n\n--mdsel-- "b.md#x/block"\n\n# Own\n\nmine', b='# X\n\ntheirs\n\n# Y\n\n--mdsel-- "host.md#a"'
    )
    assert doc.warnings == [] and load().select_one("b::#y").text == "Y\n\nA\n\ntheirs"


def test_embeds_that_multiply_stop_at_the_limit(embedding_page):
    levels = {f"p{n}": f'--mdsel-- "p{n + 1}.md"\n\n' * 10 for n in range(9)}
    assert "limit of 1,000" in embedding_page('--mdsel-- "p0.md"', **levels, p9="x").warnings[0]


@pytest.mark.parametrize(("depth", "works"), [(20, True), (21, False)])
def test_nesting_is_limited_to_20_levels(embedding_page, depth, works):
    doc = embedding_page(
        '--mdsel-- "p1.md"', **{f"p{n}": f'--mdsel-- "p{n + 1}.md"' for n in range(1, depth)}, **{f"p{depth}": "end"}
    )
    assert (doc.select_one("block").text == "end") is works and any(
        "limit of 20" in w for w in doc.warnings
    ) is not works


PARTS = [
    "--mdsel-- ",
    '"',
    "'",
    ";",
    " ",
    "\n",
    "\n\n",
    "# a",
    "#a",
    "/block",
    "?max_words=1",
    "?pin=1",
    "> ",
    "```",
    "\t",
    '--mdsel-- "#a"',
    '--mdsel-- "root"',
]


@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
@example('--mdsel-- "#a"')
@example('--mdsel-- "root/block[0]"\n\n--mdsel-- "#a')
def test_any_embed_line_expands_or_warns_at_its_line(text):
    doc = parse(f"Start.\n\n{text}", docs_dir="/no/such/folder")
    warnings = [warning for warning in doc.warnings if "did not parse as a code fence" not in warning]
    warned = {int(found[1]) for warning in warnings if (found := re.match(r"doc\.md:(\d+): ", warning))}
    is_embed = re.compile(r"""[> \t]*--mdsel--[ \t]+(["'].*|\S+)\s*""").fullmatch
    embeds = {number for number, line in enumerate(text.split("\n"), 3) if is_embed(line)}
    left = [line for line in doc.select_one("document").markdown.split("\n") if is_embed(line)]
    assert warned <= embeds
    if ";" not in text:  # An escaped line stays, and then reads like an embed.
        assert len(warned) <= len(left) and bool(left) == bool(warned)


def test_a_stale_pin_in_many_pages_parses_the_site_a_few_times_only(write, monkeypatch):
    stale = '--mdsel-- "s.md#s/block?pin=000000000000"\n\n--mdsel-- "gone.md?pin=000000000000"'
    write({"s.md": "# S\n\nedited", **{f"p{number}.md": stale for number in range(30)}})
    parsed, parse_source = [], Parser.parse
    monkeypatch.setattr(Parser, "parse", lambda *arguments: parsed.append(1) or parse_source(*arguments))
    assert [error.code for error in check().errors] == ["STALE_PIN"] * 60 and len(parsed) < 5 * 30


def test_a_pinned_section_that_contains_an_embed_is_found_on_another_page(embedding_page):
    section = '# Kept\n\n--mdsel-- "tools.md#care/block"'
    pin = embedding_page(section).select_one("#kept").pin
    doc = embedding_page(f'--mdsel-- "old.md#kept?pin={pin}"', new=section)
    assert (doc.select_one("#kept").text, doc.warnings) == ("Kept\n\nOil it.", [])
