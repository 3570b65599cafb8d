import pytest

from mdsel_ext import count_words, preview
from mdsel_ext.text.words import count_tokens


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 0),
        (" a\tb\n- c ", 4),
        ("地図を描く。", 5),
        ("「帆」と`rope`、", 3),
        ("한국어 단어", 2),
        ("か\u3099", 1),
        ("。 a", 2),
    ],
)
def test_count_words(text, count):
    assert count_words(text) == count


def test_whitespace_mode_does_not_split_cjk_text():
    assert count_words("地図を 描く。", words="whitespace") == 2


def test_preview():
    assert preview(" a\n\n b ") == "a b"
    assert preview("x" * 80) == "x" * 80
    assert preview("x " * 41) == ("x " * 39)[:77] + "..."


def test_count_tokens():
    assert [count_tokens(text) for text in ("", "abcde", "地図abcd")] == [0, 2, 3]
