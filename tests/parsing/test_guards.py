import pytest
from markdown.blockprocessors import BlockProcessor
from markdown.extensions import Extension

from mdsel_ext import MdselError, parse

NESTINGS = {
    "quotes": lambda depth: "> " * depth + "x",
    "tight lists": lambda depth: "\n".join("    " * level + "- x" for level in range(depth)),
    "loose lists": lambda depth: "\n\n".join("    " * level + "- x" for level in range(depth)),
    "admonitions": lambda depth: "\n\n".join(
        ["    " * level + "!!! note" for level in range(depth)] + ["    " * depth + "x"]
    ),
    "wrappers": lambda depth: "<div markdown>\n" * depth + "x\n" + "</div>\n" * depth,
}


def code_of(source, **options):
    with pytest.raises(MdselError) as caught:
        parse(source, **options)
    return caught.value.code


@pytest.mark.parametrize("nest", NESTINGS.values(), ids=NESTINGS)
def test_the_nesting_limit(nest):
    doc = parse(nest(100))
    deepest = list(doc.walk())[-1]
    assert deepest.text == "x" and doc.select(deepest.selector) == [deepest] and deepest.elements
    assert code_of(nest(101)) == code_of(nest(1500)) == "TOO_DEEP"


@pytest.mark.parametrize("link", ["[a](b) ", "[r], ", "<https://a.example> "])
def test_too_many_links_in_a_paragraph_are_an_error(link):
    assert code_of(link * 1001 + "\n\n[r]: /u") == "TOO_MANY_LINKS"


def test_links_up_to_the_limit():
    assert parse("<https://a.example> " * 1000).select_one("block").word_count == 1000


def test_links_in_code_or_in_separate_blocks_do_not_reach_the_limit():
    assert len(parse("- [a](b)\n" * 1001 + "\n```\n" + "[a](b) " * 1001 + "\n```").select("block:item")) == 1001


class StuckProcessor(BlockProcessor):
    def test(self, parent, block):
        return block.startswith("%%%")

    def run(self, parent, blocks):
        """Claim the block without consuming it, so that the parser offers it again."""


class StuckExtension(Extension):
    def extendMarkdown(self, md):
        md.parser.blockprocessors.register(StuckProcessor(md.parser), "stuck", 200)


@pytest.mark.parametrize("source", ["%%% open", "a\n\n%%% open\n\nb", "> %%% open"])
def test_a_parser_that_would_never_finish_is_stopped(source):
    with pytest.raises(MdselError, match="test_guards never gets past the text '%%% open'"):
        parse(source, extensions=[StuckExtension()])


@pytest.mark.parametrize("source", ["- /// note\n- a\n/// note\n: d", "> /// note\n///\n/// note\n> /// note"])
def test_unclosed_blocks_on_which_older_versions_of_pymdownx_loop(source):
    try:
        assert parse(source).select("block:admonition")
    except MdselError as error:
        assert "pymdownx.blocks never gets past" in str(error)


def test_the_file_size_limit():
    fence = "```\n{}\n```"
    assert parse(fence.format("x" * (20 * 2**20 - 8))).select_one("block").word_count == 1
    assert code_of(fence.format("x" * (20 * 2**20 - 7))) == "FILE_TOO_LARGE"


def test_too_many_or_undecodable_snippets_are_errors(write):
    write({"0.txt": "x\n", "latin.txt": b"\xe9", **{f"{n}.txt": f'--8<-- "{n - 1}.txt"\n' * 10 for n in range(1, 9)}})
    snippets = {"extensions": ["pymdownx.snippets"]}
    assert parse('--8<-- "0.txt"\n' * 1000, **snippets).select_one("document").word_count == 1000
    assert (
        code_of('--8<-- "0.txt"\n' * 1001, **snippets) == code_of('--8<-- "8.txt"', **snippets) == "TOO_MANY_INCLUDES"
    )
    assert code_of('--8<-- "latin.txt"', **snippets) == "NOT_UTF8"
