"""Random changes to generated sites, judged by real builds. A change must be right, be listed, or not be written."""

import contextlib
import os
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from mdsel_ext import MdselError, edit, load, mv, rename
from tests.editing.generated_sites import NAVIGATIONS, PAGES, SectionSiteWriter, SiteWriter, built_sections, built_site

pytestmark = pytest.mark.host
NEW_PAGES = ["n.md", "g/n.md", "x/index.md", "x/y/n.md", "n w/é.md", "a|b.md", "old.md", "g/gone.md", "k/"]


def source_files():
    paths = (path for path in Path().rglob("*") if path.is_file() and path.parts[0] != "site")
    return {path.as_posix(): path.read_bytes() for path in paths}


def random_move(rng, pages):
    old, new = rng.choice(
        [
            *5 * [(rng.choice(pages), rng.choice(NEW_PAGES))],
            (rng.choice(["g", "g/h", "k", "parts"]), rng.choice(["m", "x/m", "k/m"])),
            (f"parts/{rng.choice(['inner', 'abbr', 'tag'])}.txt", rng.choice(["parts/new.txt", "g/new.txt"])),
        ]
    )
    return lambda: mv(old, new), set()


def random_rename(rng, pages):
    selector, title = f"{rng.choice(pages)}/heading:h2[{rng.randrange(2)}]", rng.choice(["Use", "End", "New one"])
    return lambda: rename(selector, title), set()


def random_edit(rng, pages):
    """Return the edit, and the words that it may remove. All its new text has the word TEXTnew."""
    page = load()[rng.choice(pages).removesuffix(".md")]
    section = rng.choice(page.select("heading:h2"))
    # The first word below a heading identifies it, so that paragraph stays.
    later = [node for node in section.select("block:paragraph[text*=TEXT]") if node != section.children[0]]
    paragraph = rng.choice(later or [section])
    word = re.search(r"TEXT\w+", paragraph.markdown)[0]
    node, action, removed = rng.choice(
        [
            (section, {"delete": True}, section.markdown),
            (section, {"before": "## Use\n\nTEXTnew"}, ""),
            (section, {"append": rng.choice(["- TEXTnew", "| TEXTnew | b |", "TEXTnew"])}, ""),
            (paragraph, {"delete": True}, paragraph.markdown),
            (paragraph, {"before": "```\nTEXTnew\n```"}, ""),
            (paragraph, {"old": word, "new": f"{word} TEXTnew"}, ""),
        ]
    )
    words = set(re.findall(r"(?:TEXT|LINK)\d+|ABBR", removed))
    if "include-markdown" in removed:  # mdsel does not expand the tag.
        words.update(re.findall(r"(?:TEXT|LINK)\d+", "".join(map(Path.read_text, Path("docs").rglob("*.txt")))))
    return lambda: edit(node.selector, **action), words


def listed_lines(outcome):
    """Return the text of each line that the outcome lists."""
    places = (re.match(r"(.+?):(\d+): ", message) for message in [*outcome.unmended, *outcome.warnings])
    return [Path(place[1]).read_text().split("\n")[int(place[2]) - 1] for place in places if place]


def assert_same_or_listed(before, after, outcome, removable):
    """Compare two builds. `removable` has the words that the change may remove."""
    lines, messages = listed_lines(outcome), "\n".join([*outcome.unmended, *outcome.warnings])
    has_listed_include = any(re.search("8<|--mdsel--|include-markdown", line) for line in lines)
    assert before.texts.keys() == after.texts.keys()
    for page, words in before.texts.items():
        kept, now = (
            [item for item in found if item[0] not in {*removable, "TEXTnew"}] for found in (words, after.texts[page])
        )
        assert kept == now, page
    broken = [
        word
        for (page, word), target in before.links.items()
        if target and after.links.get((page, word), target) != target
    ]
    for word in broken:
        is_listed = any(re.search(rf"{word}\b", line) for line in lines)
        is_included = any(re.search(rf"{word}\b", path.read_text()) for path in Path("docs").rglob("*.txt"))
        assert is_listed or (has_listed_include and (is_included or "--mdsel--" in "".join(lines))), (word, messages)
    assert before.navigation - {None} <= after.navigation or "avigation" in messages
    for file, target in before.redirects.items():
        assert not target or after.redirects.get(file) == target or "redirect" in messages, file


@pytest.mark.parametrize("navigation", NAVIGATIONS)
def test_a_change_does_no_damage_that_it_does_not_list(navigation):
    counts = Counter()

    @settings(
        max_examples=settings.default.max_examples // 12,
        phases=[Phase.generate],
    )
    @given(st.integers(0, 2**32))
    def run(seed):
        rng = random.Random(f"{navigation} {seed}")
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            SiteWriter(rng, navigation).write()
            before = built_site()
            # This shows that the judge itself finds the pages, and follows their links.
            assert len(before.texts) == len(PAGES) and all(before.links.values()) and all(before.redirects.values())
            assert len(before.links) > 3 * len(PAGES) and len(before.navigation) >= 6
            for make in rng.sample([random_move, random_move, random_rename, random_edit, random_edit], 5):
                pages = sorted(
                    os.path.relpath(path, "docs") for path in Path("docs").rglob("*.md") if path.stem != "SUMMARY"
                )
                (change, removable), files = make(rng, pages), source_files()
                try:
                    outcome = change()
                except MdselError:
                    assert source_files() == files
                    counts["refused"] += 1
                    continue
                after = built_site()
                assert_same_or_listed(before, after, outcome, removable)
                counts["listed" if outcome.unmended else "clean"] += 1
                before = after

    run()
    # A command that refused or listed everything would do no silent damage either.
    assert counts["clean"] >= counts.total() / 3 and counts["refused"] <= counts.total() / 3, counts


def random_section_move(rng, number):
    """Return the arguments of a move that splits a page, moves a section or merges two pages."""
    site = load()
    pages = [name for name in sorted(site) if "SUMMARY" not in name]
    sections = [node.selector for name in pages for node in site[name].select("heading") if node.type != "heading:h1"]
    old, target, page = rng.choice(sections), rng.choice(sections), rng.choice(pages)
    return rng.choice(
        [
            (old, rng.choice([f"n{number}.md", f"g/n{number}.md", f"x/y{number}/index.md", "old.md"]), {}),
            (old, f"{page}.md", {}),
            (old, target, rng.choice([{}, {"before": True}, {"after": True}])),
            (f"{page}.md", rng.choice([target, f"{rng.choice(pages)}::heading:h1"]), {}),
        ]
    )


def assert_same_sections_or_listed(before, after, outcome):
    lines, messages = listed_lines(outcome), "\n".join([*outcome.unmended, *outcome.warnings])
    has_listed_include = any(re.search("8<|--mdsel--|include-markdown", line) for line in lines)
    assert before.texts == after.texts or (has_listed_include and before.texts.keys() == after.texts.keys()), messages
    for (section, word), target in before.links.items():
        if target and after.links.get((section, word)) != target and not re.search(rf"{word}\b", "".join(lines)):
            assert has_listed_include or "redirect from old.md" in messages, (word, messages)
    assert len(before.navigation - after.navigation - {None}) <= ("deleted file" in outcome.patch), messages
    is_redirect = re.compile(r"/(old|gone)\b").search
    lost = {url for url, name in before.urls.items() if name and after.urls.get(url) != name and not is_redirect(url)}
    assert lost == {url.replace("index.html", "") for url in outcome.lost_urls if not is_redirect(url)}
    for url in filter(is_redirect, before.urls):
        assert before.urls[url] in (None, after.urls.get(url)) or "redirect" in messages or "old" in outcome.patch, url


@pytest.mark.parametrize("navigation", NAVIGATIONS)
def test_moving_sections_loses_no_text_and_no_link_or_url_that_it_does_not_list(navigation):
    counts = Counter()

    @settings(max_examples=settings.default.max_examples // 20, phases=[Phase.generate])
    @given(st.integers(0, 2**32))
    def run(seed):
        rng = random.Random(f"{navigation} {seed}")
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            SectionSiteWriter(rng, navigation).write()
            before = built_sections()
            assert len(before.texts) >= 4 * len(PAGES) and len(before.links) > 3 * len(PAGES)
            assert all(before.links.values()) and all(before.urls.values()) and len(before.navigation) >= 6
            for number in range(5):
                (old, new, options), files = random_section_move(rng, number), source_files()
                try:
                    outcome = mv(old, new, **options)
                except MdselError:
                    assert source_files() == files
                    counts["refused"] += 1
                    continue
                after = built_sections()
                assert_same_sections_or_listed(before, after, outcome)
                counts["listed" if outcome.unmended else "clean"] += 1
                before = after

    run()
    assert counts["clean"] >= counts.total() / 2 and counts["refused"] <= counts.total() / 3, counts
