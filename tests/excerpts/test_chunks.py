import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdsel_ext import MdselError, load, parse
from mdsel_ext.excerpts.chunks import ChunkSize, chunks
from tests.generate import EXTENSIONS, pages

PAGE = "intro\n\n# A\n\nOne two three.\n\nFour five six.\n\n[r]: /u\n\n## B\n\nsame\n\n## B\n\nsame\n"


def test_chunks_follow_sections_and_cover_the_page_once(write):
    write({"mkdocs.yml": "site_url: https://example.org/", "docs/a.md": PAGE})
    site = load(".")
    chunks = list(site.chunks(max_words=6))
    assert "\n\n".join(chunk["content"] for chunk in chunks) == PAGE.strip()
    assert [chunk["lines"] for chunk in chunks] == [[1, 1], [3, 5], [7, 9], [11, 13], [15, 17]]
    assert (chunks[4]["url"], chunks[4]["breadcrumb"]) == ("https://example.org/a/#b_1", ["A", "B"])
    assert all(site.select(f"{chunk['selector']}?pin={chunk['pin']}") for chunk in chunks)
    assert len({chunk["id"] for chunk in chunks}) == 5


def test_an_edit_changes_only_the_id_of_its_own_chunk(write):
    write({"a.md": PAGE})
    before = {chunk["id"] for chunk in load(".").chunks()}
    write({"a.md": PAGE.replace("intro", "intro\n\n# New").replace("# A", "# Renamed")})
    assert [chunk["selector"] for chunk in load(".").chunks() if chunk["id"] not in before] == [
        "a::#new",
        "a::#renamed",
    ]


def contents(source, max_words=500, max_tokens=None, min_tokens=None, portable=False, count=None):
    size = ChunkSize.checked(max_words, max_tokens, min_tokens, count)
    return [chunk["content"] for chunk in chunks(parse(source, extensions=EXTENSIONS)._page, size, portable)]


@given(pages, st.integers(8, 80), st.integers(0, 8), st.booleans())
def test_no_chunk_is_over_the_limit_and_no_letter_is_lost(source, most, fewest, portable):
    made = contents(source, max_tokens=most, min_tokens=fewest, portable=portable, count=len)
    assert all(0 < len(content) <= most for content in made)
    if not portable:
        letters = iter("".join(made))
        assert all(letter in letters for letter in re.findall(r"\w", "".join(contents(source))))


def test_small_sections_join_the_neighbour_that_they_belong_with(write):
    long = "word " * 30
    write({"a.md": f"# A\n\n{long}\n\n## Fields\n\n### One\n\n{long}\n\n### Two\n\nTiny.\n\n## Next\n\n{long}"})
    made = [(chunk["lines"], chunk["selector"], chunk["context"]) for chunk in load().chunks(min_tokens=20)]
    assert made == [([1, 3], "a::#a", "A"), ([5, 13], "a::#fields", "A > Fields"), ([15, 17], "a::#next", "A > Next")]


@pytest.mark.parametrize(
    ("max_words", "made"),
    [
        (9, ["One two three four.", "Run **this:**\n\n```\na b\nc d\n```"]),
        (7, ["One two three four.", "Run **this:**\n\n```\na b\n```", "```\nc d\n```"]),
    ],
)
def test_a_line_that_introduces_a_block_stays_with_it(max_words, made):
    assert contents("One two three four.\n\nRun **this:**\n\n```\na b\nc d\n```", max_words) == made


def test_a_portable_chunk_has_its_own_definitions_and_short_data_uris():
    source = f"# A\n\n[a][r]\n\n[r]: /u\n[i]: data:image/png;base64,{'A' * 99}\n\nEnd.\n\n# B\n\n![b][i]"
    assert contents(source, portable=True) == [
        "# A\n\n[a][r]\n\nEnd.\n\n[r]: /u",
        "# B\n\n![b][i]\n\n[i]: data:image/png;base64,...",
    ]


def test_impossible_limits_are_errors():
    with pytest.raises(MdselError, match="min_tokens"):
        contents("a", max_tokens=10, min_tokens=11)
    with pytest.raises(MdselError, match=r"too small for doc\.md:1"):
        contents("a", max_tokens=10, count=lambda text: 11)
