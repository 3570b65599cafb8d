"""Tests of the URLs of the headings that include-markdown adds to a section that moves."""

from pathlib import Path

import pytest

from mdsel_ext import mv

CONFIG = "plugins: [include-markdown]\n"
PART = "### Part\n\n<!--from-->\n\n### Rest\n"


def pages(tag, part=PART):
    return {"a.md": f"# A\n\n## One\n\n{tag}\n\n## Two\n", "b.md": "# B\n", "p.md": part}


@pytest.mark.parametrize("old, file", [("a.md#one", "./p.md"), ("a.md#one", "../p.txt"), ("a.md", "./p.md")])
def test_the_urls_of_a_wholly_included_file_are_listed_and_kept(site, shell, mdsel, old, file):
    site(pages(f'{{% include-markdown "{file}" %}}'), CONFIG)
    Path("p.txt").write_text(PART)
    listed = mv(old, "b.md#b", dry_run=True)
    assert {"/a/#part", "/a/#rest"} <= set(listed.lost_urls)
    assert not any("only a build" in item for item in listed.unmended)
    assert mv(old, "b.md#b", keep_urls=True).lost_urls == []
    assert "a.md#part: b.md#part" in Path("mkdocs.yml").read_text().replace('"', "").replace("'", "")
    assert shell("mkdocs build --strict && grep -c 'id=\"part\"' site/b/index.html").out == "1\n"
    assert mdsel("check", "--links").status == 0


@pytest.mark.parametrize(
    "tag, part",
    [
        ('{% include-markdown "./p.md" start="<!--from-->" %}', PART),
        ('{% include-markdown "./p.md" %}', '{% include-markdown "./q.md" %}\n'),
        ('{% include-markdown "./p.md" %}', "### Two\n"),
        ('<!-- {% include-markdown "./p.md" %} -->', PART),
        ('<div>{% include-markdown "./p.md" %}</div>', PART),
        ('See {% include-markdown "./p.md" %}', PART),
    ],
)
def test_a_tag_whose_ids_are_uncertain_is_reported(site, tag, part):
    site(pages(tag, part) | {"q.md": PART}, CONFIG)
    outcome = mv("a.md#one", "b.md")
    assert outcome.lost_urls == ["/a/#one"]
    assert any(item.startswith("docs/b.md:5: This tag has moved, and only a build") for item in outcome.unmended)


def test_a_tag_in_a_code_block_includes_no_headings(site):
    site(pages('```\n{% include "./p.md" %}\n```'), CONFIG)
    outcome = mv("a.md#one", "b.md")
    assert outcome.lost_urls == ["/a/#one"] and outcome.unmended == []


WHOLE = '{% include-markdown "./p.md" %}'
EXAMPLE = f"```\n{WHOLE}\n```"


@pytest.mark.parametrize(
    "moving, staying, url, is_listed",
    [
        (EXAMPLE, WHOLE, "a.md#part", False),
        (WHOLE, EXAMPLE, "b.md#part", False),
        (WHOLE, WHOLE, "a.md#part", True),
        (f"<!-- {WHOLE} -->", WHOLE, "a.md#part", True),
        (WHOLE, '{% include-markdown "./q.md" %}', "a.md#part", True),
        (
            '{% include-markdown "./p.md" start="<!--from-->" %}',
            '{% include-markdown "./p.md" end="<!--from-->" %}',
            "a.md#part",
            True,
        ),
    ],
)
def test_a_link_stays_if_the_old_page_still_includes_its_file(site, shell, moving, staying, url, is_listed):
    files = pages(moving) | {"q.md": f"{WHOLE}\n", "c.md": "[part](a.md#part)\n"}
    site(files | {"a.md": f"{files['a.md']}\n{staying}\n"}, CONFIG + "validation: {anchors: warn}\n")
    outcome = mv("a.md#one", "b.md#b")
    assert Path("docs/c.md").read_text() == f"[part]({url})\n"
    assert any(item.startswith("docs/c.md:1: The link") for item in outcome.unmended) == is_listed
    assert shell("mkdocs build --strict").status == 0
