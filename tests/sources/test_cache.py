import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from platformdirs import user_cache_dir

from mdsel_ext import load
from mdsel_ext.sources import cache

SITE = {
    "mkdocs.yml": "markdown_extensions: [{pymdownx.snippets: {base_path: [first, second]}}]",
    "docs/a.md": 'own\n\n--8<-- "part.txt"\n\n--mdsel-- "b.md#b/block"',
    "docs/b.md": "# B\n\nembedded",
    "second/part.txt": "included",
}
MANY = {f"{number}.md": f"# Page {number}\n\n" + "Some words here.\n\n" * 60 for number in range(60)}


def texts():
    return [node.text for node in load().select("a::block")]


def parser_is_imported(selector):
    program = f"import sys, mdsel_ext; assert mdsel_ext.load().select({selector!r}); print('markdown' in sys.modules)"
    return (
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "True\n"
    )


def cache_files():
    return sorted(Path(os.environ["MDSEL_CACHE_DIR"]).iterdir())


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"docs/a.md": SITE["docs/a.md"].replace("own", "new")}, ["new", "included", "embedded"]),
        ({"second/part.txt": "replaced"}, ["own", "replaced", "embedded"]),
        ({"first/part.txt": "shadowing"}, ["own", "shadowing", "embedded"]),
        ({"docs/b.md": "# B\n\nreworded"}, ["own", "included", "reworded"]),
        ({"mkdocs.yml": ""}, ["own", '--8<-- "part.txt"', "embedded"]),
    ],
)
def test_nothing_stale_is_served_even_with_the_same_time_stamps(write, edit, expected):
    write(SITE)
    assert texts() == ["own", "included", "embedded"]
    stamp = os.stat("docs/a.md").st_mtime_ns
    write(edit)
    os.utime(next(iter(edit)), ns=(stamp, stamp))
    assert texts() == expected


def test_only_changed_pages_are_parsed_again(write):
    write({**SITE, "docs/c.md": "# C", "docs/broken.md": b"\xff"})
    assert [parser_is_imported("a::root"), parser_is_imported("a::root")] == [True, False]
    write({"docs/c.md": "# C\n\nmore"})
    assert [parser_is_imported("a::root"), parser_is_imported("c::#c")] == [False, True]


def test_a_cached_page_equals_a_freshly_parsed_one(write):
    def nodes(**options):
        fields = ("selector", "lines", "markdown", "text", "pin", "rows", "aliases", "word_count", "breadcrumb")
        return [[getattr(node, field) for field in fields] for node in load(**options)["a"].walk()]

    write({"a.md": "<a id=x></a>\n# A\n\n> - a[^n]\n>\n>     ```\n>     x\n>     ```\n\n| a |\n|---|\n\n[^n]: 帆"})
    assert nodes(cache=False) and cache_files() == []
    assert nodes() == nodes() == nodes(cache=False)


@pytest.mark.parametrize(
    "damage", [lambda data: b"junk" * 999, lambda data: data[:5000], lambda data: data[:-60] + b"\xff" * 60]
)
def test_a_damaged_cache_does_not_change_results(write, damage):
    write(SITE)
    load().search("included")
    for file in cache_files():
        file.write_bytes(damage(file.read_bytes()))
    for _ in range(2):
        assert [hit.node.selector for hit in load().search("included")] == ["a::root"]


def test_an_unusable_cache_folder_does_not_change_results(write, monkeypatch):
    monkeypatch.setenv("MDSEL_CACHE_DIR", str(write(SITE) / "mkdocs.yml/cache"))
    assert texts()[0] == "own" and len(load().search("embedded")) == 2


def test_a_locked_cache_is_left_alone(write):
    write(SITE)
    texts()
    (file,) = cache_files()
    before = file.stat().st_ino, file.read_bytes()
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert texts()[0] == "own"
    assert (file.stat().st_ino, file.read_bytes()) == before and not parser_is_imported("a::root")


def test_the_cache_does_not_grow_without_bound(write, monkeypatch):
    monkeypatch.setattr(cache, "_MAX_BYTES", 40_000)
    write(MANY)
    assert len(load()) == 60
    with closing(sqlite3.connect(cache_files()[0])) as database:
        assert database.execute("SELECT count(*) FROM records").fetchone()[0] < 60
    for number in range(12):
        load(f"{number}.md").search("page")
    assert len(cache_files()) == 1 + 8


def test_the_cache_survives_a_killed_process_and_concurrent_ones(write, shell):
    write(MANY)
    # This program kills itself in the middle of the transaction that fills the search index.
    program = (
        "import os, signal, mdsel_ext, mdsel_ext.search.tables as index; add = index._add\n"
        "die = lambda: os.kill(os.getpid(), signal.SIGKILL)\n"
        "index._add = lambda db, page: die() if page.namespace == '5' else add(db, page)\n"
        "mdsel_ext.load().search('page')"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    assert any(file.name.endswith("-journal") for file in cache_files())
    ran = shell(
        "for n in 1 2 3; do mdsel search page --max-results 150 -f text > $n.out & done; wait; "
        "mdsel search page --max-results 150 -f text --no-cache > 4.out"
    )
    outputs = {Path(f"{n}.out").read_text() for n in (1, 2, 3, 4)}
    assert ran.status == 0 and len(outputs) == 1 and outputs.pop().count("::#page") == 60


def test_the_default_folder_is_in_the_user_s_cache_folder(monkeypatch):
    monkeypatch.delenv("MDSEL_CACHE_DIR")
    assert cache.cache_folder() == user_cache_dir("mdsel", appauthor=False)


@pytest.mark.parametrize("command", [["select", "a::document"], ["read", "a::document"], ["index"], ["chunks"]])
def test_a_cached_lookup_imports_neither_parser(write, command):
    write({"mkdocs.yml": "site_name: s", "docs/a.md": "---\ntitle: From the header\n---\n# Heading\n\nText."})

    def run():
        arguments = [sys.executable, "-X", "importtime", "-m", "mdsel_ext", *command]
        done = subprocess.run(arguments, capture_output=True, text=True, check=True)
        assert "From the header" in done.stdout
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()} & {"yaml", "markdown"}

    assert run() == {"yaml", "markdown"}
    assert run() == set()


def test_a_title_that_cannot_be_stored_does_not_stop_a_lookup(write, mdsel):
    write({"a.md": f"---\ntitle: 0x{'f' * 4000}\n---\n# A\n\nText\n"})
    for _ in ("parsed", "cached"):
        assert mdsel("select", "block", "a.md").status == 0
