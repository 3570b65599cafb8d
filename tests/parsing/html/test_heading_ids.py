import pytest

from mdsel_ext.parsing.html.heading_ids import given_ids


@pytest.mark.parametrize(
    ("title", "heading_id", "is_given"),
    [
        ("Install", "setup", True),
        ("Step", "step-2", True),
        ("概要", "summary", True),
        ("Install", "", False),
        ("Café 1.2", "cafe-12", False),
        ("Café 1.2", "cafe-1-2", False),
        ("A & B", "a--b", False),
        ("Über Uns", "%C3%9Cber-Uns", False),
        ("Fixed", "fixed_3", False),
        ("概要", "_2", False),
        ("概要", "id2", False),
        ("1.2. Usage", "usage", False),
    ],
)
def test_one_heading(title, heading_id, is_given):
    assert given_ids([(title, heading_id)]) == [is_given]


def test_a_repeat_may_be_numbered_with_a_hyphen():
    assert given_ids([("Step", "step"), ("Step", "step-1")]) == [False, False]


def test_an_id_like_the_slug_is_given_if_the_others_are():
    assert given_ids([("概要", "summary"), ("要件", "needs"), ("pip を使う", "pip")]) == [True, True, True]
    assert given_ids([("概要", "_1"), ("要件", "needs"), ("pip を使う", "pip")]) == [False, True, False]
