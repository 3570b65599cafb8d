"""After any edit, the cache and a long-lived source return the same pages as an uncached read."""

import os
import shutil
import tempfile
import time
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mdsel_ext import MdselError, dependencies
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.opening import open_source

CONFIG = """markdown_extensions:
  - own
  - pymdownx.snippets: {base_path: [first, second], check_paths: %s}
  - pymdownx.emoji:
      emoji_index: !!python/name:material.extensions.emoji.twemoji
      emoji_generator: !!python/name:material.extensions.emoji.to_svg
      options: {custom_icons: [icons]}
"""
SITE_EXTENSION = """import markdown, os, helper
class Version(markdown.inlinepatterns.InlineProcessor):
    def handleMatch(self, found, data):
        try:
            suffix = open(os.path.join(os.path.dirname(__file__), "SUFFIX")).read()
        except OSError:
            suffix = ""
        return helper.V + suffix + "%s", found.start(), found.end()
class makeExtension(markdown.Extension):
    def extendMarkdown(self, md): md.inlinePatterns.register(Version("@v@"), "v", 175)
"""
# The versions of each file, of equal length where possible. Each starts as its first version. None means no file.
VERSIONS = {
    "mkdocs.yml": [CONFIG % "no", CONFIG % "on"],
    "own.py": [SITE_EXTENSION % "x", SITE_EXTENSION % "y"],
    "helper.py": ["V = '1'", "V = '2'", None],
    "SUFFIX": [None, "a", "b"],
    "first/part.txt": [None, "uno"],
    "second/part.txt": ["one", "two", None],
    "icons/deep/knot.svg": [None, "<svg>1</svg>", "<svg>2</svg>"],
    "README.md": [None, "# Up", "# On"],
    "docs/a.md": ['@v@ :deep-knot:\n\n--8<-- "part.txt"', "# A"],
    "docs/b.md": ['--mdsel-- "g/c.md#c/block[0]"'],
    "docs/d.md": ['--mdsel-- "../README.md"\n\n--mdsel-- "gone.md?pin=bf39ef7f4faa"'],
    "docs/g/c.md": ["# C\n\n![i](p.png)", "# C\n\n![j](p.png)", None],
    "docs/g/p.png": [None, ""],
    "docs/g/new.md": [None, "Heights are measured from the datum."],
}
edits = st.sampled_from([(name, text) for name, texts in VERSIONS.items() for text in texts])
TOMORROW = time.time_ns() + 86_400 * 10**9


def save(root, name, text):
    path = Path(root, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if text is None:
        path.unlink(missing_ok=True)
    else:
        path.write_text(text)
        os.utime(path, ns=(TOMORROW, TOMORROW))


def contents(source):
    def html(page):
        try:
            return page.rendering.html(page.blocks[0])
        except MdselError as error:
            return error.code

    pages = [(page.source, page.text, html(page)) for page in source.stream()]
    return repr(pages).replace("(", "[").replace(")", "]"), [error.message for error in source.errors]


@settings(max_examples=settings().max_examples // 6)
@given(st.lists(edits, min_size=1, max_size=4))
@example([(name, texts[1]) for name, texts in VERSIONS.items() if len(texts) > 1])
@example([("SUFFIX", "a"), ("SUFFIX", "b"), ("helper.py", None), ("helper.py", "V = '2'")])
@example([("icons/deep/knot.svg", "<svg>1</svg>"), ("icons/deep/knot.svg", "<svg>2</svg>"), ("docs/g/p.png", "")])
@example([("second/part.txt", None), ("mkdocs.yml", CONFIG % "on"), ("second/part.txt", "two")])
def test_cached_equals_uncached_after_any_edit(changes):
    with tempfile.TemporaryDirectory() as root:
        for name, texts in VERSIONS.items():
            save(root, name, texts[0])

        def opened(use_cache):
            return open_source([root], ReadOptions(trust=True), use_cache)

        served = opened(True)
        served.keep_pages()
        assert "1x" in contents(served)[0]
        for name, text in changes:
            save(root, name, text)
            served = served.refreshed()
            served.keep_pages()
            assert contents(served) == contents(opened(True)) == contents(opened(False)), name


@pytest.mark.parametrize("mtime", [10**9, TOMORROW], ids=["past", "future"])
def test_an_edit_that_keeps_the_size_and_the_time_is_seen_in_a_settled_file(write, monkeypatch, mtime):
    monkeypatch.setattr(dependencies, "_CLOCK_STEP_NS", 20_000_000)
    path = write({"a.md": "old"}) / "a.md"
    os.utime(path, ns=(mtime, mtime))
    source = open_source(["a.md"], ReadOptions(), True)
    assert source.get("a").text == "old"
    time.sleep(0.05)
    assert source.refreshed() is source
    path.write_text("new")
    os.utime(path, ns=(mtime, mtime))
    assert source.refreshed().get("a").text == "new"


def place(state):
    """Make `parts/note.md` a file, a folder with a file of the same name, or nothing."""
    shutil.rmtree("parts", ignore_errors=True)
    os.mkdir("parts")
    if state != "missing":
        save("parts", "note.md" if state == "file" else "note.md/note.md", f"From the {state}.")


def assert_is_fresh(served, expected):
    """Check the last line of `index.md` in a long-lived source, in the cache and without it. Return the source."""
    served = served.refreshed()
    served.keep_pages()
    sources = [served, *(open_source(["."], ReadOptions(), use_cache) for use_cache in (True, False))]
    assert [[*filter(None, source.get("index").source.lines)][-1] for source in sources] == [expected] * 3
    return served


@pytest.mark.parametrize(("before", "after"), list(permutations(["missing", "file", "folder"], 2)))
@pytest.mark.parametrize(
    ("options", "line"), [("", '--8<-- "note.md"'), (", auto_append: [note.md]", "")], ids=["line", "auto_append"]
)
def test_a_base_path_may_appear_disappear_or_change_its_type(write, options, line, before, after):
    config = f"markdown_extensions: [pymdownx.snippets: {{base_path: [parts/note.md, last]{options}}}]"
    write({"mkdocs.yml": config, "docs/index.md": f"Text.\n\n{line}", "last/note.md": "From the last base."})
    served = open_source(["."], ReadOptions(), True)
    for state in (before, after, before):
        place(state)
        served = assert_is_fresh(served, "From the last base." if state == "missing" else f"From the {state}.")


def test_a_snippet_with_a_full_path_is_found_only_while_a_base_path_exists(write):
    config = "markdown_extensions: [pymdownx.snippets: {base_path: parts, restrict_base_path: false}]"
    write({"mkdocs.yml": config, "docs/index.md": f'Text.\n\n--8<-- "{Path.cwd()}/note.md"', "note.md": "Note."})
    served = assert_is_fresh(open_source(["."], ReadOptions(), True), "Text.")
    os.mkdir("parts")
    served = assert_is_fresh(served, "Note.")
    os.rmdir("parts")
    assert_is_fresh(served, "Text.")


def test_a_base_path_that_is_a_symlink_may_get_another_target(write):
    config = "markdown_extensions: [pymdownx.snippets: {base_path: current.md}]"
    write({"mkdocs.yml": config, "docs/index.md": 'Text.\n\n--8<-- "a.md"', "a.md": "A.", "b.md": "B."})
    os.symlink("a.md", "current.md")
    served = assert_is_fresh(open_source(["."], ReadOptions(), True), "A.")
    os.remove("current.md")
    os.symlink("b.md", "current.md")
    assert_is_fresh(served, "Text.")


def test_an_edit_is_seen_in_a_snippet_whose_path_goes_through_a_missing_folder(write):
    config = "markdown_extensions: [pymdownx.snippets]"
    write({"mkdocs.yml": config, "docs/index.md": '--8<-- "gone/../note.md"', "note.md": "Old."})
    served = assert_is_fresh(open_source(["."], ReadOptions(), True), "Old.")
    write({"note.md": "New."})
    assert_is_fresh(served, "New.")
