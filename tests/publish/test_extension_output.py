"""What an unknown extension makes of a page is published, and not the syntax that asked for it."""

import re
from xml.etree.ElementTree import SubElement

import pytest
from markdown.blockprocessors import BlockProcessor
from markdown.extensions import Extension
from markdown.inlinepatterns import InlineProcessor
from markdown.treeprocessors import Treeprocessor
from pymdownx.blocks import BlocksExtension
from pymdownx.blocks.block import Block

from tests.publish.hooked_pages import built_page_of, published


class Directives(BlockProcessor):
    """Expands `@name`, in each of the ways in which a block processor can produce its output."""

    def test(self, parent, block):
        return block.startswith("@")

    def run(self, parent, blocks):
        line, _, rest = blocks.pop(0).partition("\n")
        if line == "@elements":
            SubElement(parent, "h2").text = "Made"
            SubElement(SubElement(parent, "ul"), "li").text = "by code"
        elif line == "@stashed":
            SubElement(parent, "p").text = self.parser.md.htmlStash.store("<div><p>Made by code</p></div>")
        elif line == "@parsed":
            self.parser.parseChunk(SubElement(parent, "div"), "Made\n\n- by code")
        elif line == "@returned":
            blocks.insert(0, "Made by *code*")
        elif line == "@player":
            SubElement(parent, "iframe", src="https://videos.test/1")
        elif line == "@box":
            self.parser.parseChunk(SubElement(parent, "div"), rest)


class Version(InlineProcessor):
    def handleMatch(self, match, data):
        return "nine", *match.span()


class HideStaff(Treeprocessor):
    def run(self, root):
        for parent in list(root.iter()):
            parent[:] = [child for child in parent if "staff" not in child.get("class", "")]


class Since(Block):
    NAME = "since"

    def on_create(self, parent):
        return SubElement(parent, "div")

    def on_end(self, block):
        SubElement(block, "p").text = "Added recently."


class Unknown(Extension):
    def extendMarkdown(self, md):
        md.parser.blockprocessors.register(Directives(md.parser), "directives", 200)
        md.inlinePatterns.register(Version(re.escape("%v%")), "version", 200)
        md.treeprocessors.register(HideStaff(md), "staff", 6)


EXTENSIONS = [Unknown(), "pymdownx.smartsymbols", "pymdownx.keys"]


class UnknownBlocks(BlocksExtension):
    def extendMarkdownBlocks(self, md, blocks):
        blocks.register(Since, {})


@pytest.mark.parametrize("has_marks", [True, False])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("@elements", "## Made {#made}\n\n- by code"),
        ("@stashed", "Made by code"),
        ("@parsed", "Made\n\n- by code"),
        ("@returned", "Made by *code*"),
        ("@player", "[https://videos.test/1](https://videos.test/1)"),
        ("!!! note\n\n    @stashed", "!!! note\n\n    Made by code"),
        ("- a\n\n@hidden\nsecret", "- a"),
        ("@box\nThe _author's_ text.", "@box\nThe _author's_ text."),
        ("Version %v%.", "Version nine."),
        ("- a\n\n!!! staff\n    secret", "- a"),
        ("!!! note\n\n    a\n\n    secret\n    {: .staff}", "!!! note\n\n    a"),
        ("A *secret*{: .staff}", "A"),
        ("A *4711*{: .staff}", "A"),
        ("A ![](secret.png){: .staff}", "A"),
        ("- secret\n  {: .staff}\n- b", "- b"),
        ("> secret\n> {: .staff}\n>\n> b", "> b"),
        ("# T\n\nsecret\n{: .staff}", "# T"),
        ("- a\n\n@4711", "- a"),
        ("Kiln (tm) &eacute; _1/4_ ++pg-up++", "Kiln (tm) &eacute; _1/4_ ++pg-up++"),
    ],
)
def test_the_output_replaces_the_syntax(source, expected, has_marks):
    text = published(f"_Start._\n\n{source}\n\n_End._", has_marks=has_marks, extensions=EXTENSIONS)
    assert text == f"_Start._\n\n{expected}\n\n_End._"


def test_text_that_a_custom_block_adds_is_published():
    assert published("/// since\nKilns.\n///", extensions=[UnknownBlocks()]) == "Kilns.\n\nAdded recently."


def test_an_extension_that_only_changes_how_text_is_parsed_needs_no_comparison():
    built_page = built_page_of("- a\n  - b\n\n10. c\n11. d", extensions=["mdx_truly_sane_lists"])
    assert built_page.page is built_page.original and "comparison" not in vars(built_page)


API = {
    "mkdocs.yml": "site_name: s\nmarkdown_extensions: [mkautodoc]",
    "docs/index.md": "# API\n\nThe *functions*.\n\n::: textwrap.dedent\n    :docstring:\n\n## Later",
}


@pytest.mark.host
@pytest.mark.parametrize(
    "command",
    ["mdsel build", "mkdocs build -q && mdsel export --out site", "mdsel export --trust --out site"],
)
def test_mkautodoc_is_in_the_markdown_the_snapshot_and_its_chunks(write, shell, mdsel, command):
    root = write(API)
    assert shell(command).status == 0
    text, chunks = (root / "site/index.md").read_text(), mdsel("chunks", "site/mdsel.json").out
    assert text.startswith("# API\n\nThe *functions*.\n\n`textwrap.dedent`(*text*)\n\nRemove any common leading")
    assert text.endswith("\n\n## Later\n") and ":::" not in text + chunks and "common leading" in chunks
