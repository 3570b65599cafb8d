"""Tests that an excerpt is not written back over the whole of its node."""

import random
from pathlib import Path

import pytest

from mdsel_ext import MdselError, edit, load, window

_rng = random.Random(0)
PARAGRAPHS = [" ".join(f"w{_rng.randrange(3_000)}" for _ in range(63)) + " end." for _ in range(90)]
TEXTS = {
    "prose": "\n\n".join(["# Guide", "Fix teh typo.", *PARAGRAPHS]),
    "repeated": "# Guide\n\nFix teh typo." + ("\n\n" + "word " * 50 + "end.") * 120,
    "Japanese": "# Guide\n\nteh" + "".join(f"\n\n{'潮の高さは基準面から測ります。' * 20}{n}" for n in range(90)),
}


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize(
    "read",
    [
        lambda node: node.excerpt().content,
        lambda node: node.excerpt(boundary="block").content,
        lambda node: node.excerpt(max_words=77).content + "\n\nA new paragraph.",
        lambda node: node.excerpt(page=0).content,
        lambda node: node.excerpt(page=0, boundary="block").content + "\n\nA new paragraph.",
        lambda node: node.excerpt(page=1, boundary="block").content,
        lambda node: node.excerpt(page=0).content + node.excerpt(page=1).content,
        lambda node: node.excerpt(page=node.excerpt().pagination.total_pages - 1).content,
        lambda node: window(node.markdown).content,
    ],
)
def test_an_edited_excerpt_is_refused(write, kind, read):
    write({"a.md": TEXTS[kind]})
    with pytest.raises(MdselError, match=r"--old.*--full") as caught:
        edit("#guide", replace=read(load().select_one("#guide")).replace("teh", "the"))
    assert (caught.value.code, Path("a.md").read_text()) == ("TRUNCATED_TEXT", TEXTS[kind])


def test_an_excerpt_of_another_size_is_refused_if_it_ends_inside_a_sentence(write):
    write({"a.md": TEXTS["prose"]})
    with pytest.raises(MdselError, match="middle of one of that node's sentences"):
        edit("#guide", replace=load().select_one("#guide").excerpt(page=0, max_words=100).content)


def test_a_whole_text_is_accepted_if_the_last_excerpt_is_short(write):
    text = "\n\n".join(["# Guide", *PARAGRAPHS[:7], " ".join(PARAGRAPHS[7].split()[:49]), "See the FAQ for more."])
    write({"a.md": text})
    assert load().select_one("#guide").excerpt(page=1, boundary="block").content.strip() == "See the FAQ for more."
    assert edit("#guide", replace=text.replace(PARAGRAPHS[2][:40], "")).warnings == []


def test_keeping_only_the_heading_causes_a_warning(write):
    write({"a.md": "# Guide\n\n" + PARAGRAPHS[0]})
    assert "keeps only 2 of the 66 words" in edit("#guide", replace="# Guide").warnings[0]


@pytest.mark.parametrize(
    ("paragraphs", "warns"),
    [
        (PARAGRAPHS[:-1], False),
        (PARAGRAPHS[1:], False),
        (["Something else entirely, and much shorter."], False),
        (["```\nThe log's last line [truncated]\n```"], False),
        ([*PARAGRAPHS[:7], *(text.replace("w", "v") for text in PARAGRAPHS[7:-1])], False),
        (PARAGRAPHS[:3], True),
        (PARAGRAPHS[:9], True),
    ],
)
def test_a_deliberate_cut_is_written(write, paragraphs, warns):
    write({"a.md": TEXTS["prose"]})
    new = "\n\n".join(["# Guide", "Fix the typo.", *paragraphs])
    assert ["keeps only" in warning for warning in edit("#guide", replace=new).warnings] == warns * [True]
    assert Path("a.md").read_text() == new
