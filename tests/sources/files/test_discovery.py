import ntpath
import os
from types import SimpleNamespace

import pytest
from mkdocs.utils import markdown_extensions

from mdsel_ext import files, load
from mdsel_ext.sources.files import discovery, namespaces, workers


def test_namespaces_are_normalised_paths_without_a_suffix(write):
    write({"a/index.md": "x", "b/index.MD": "x", "b/my café.markdown": "x", "c/cafe\u0301.md": "x", "c/notes.txt": "x"})
    assert list(load()) == ["a/index", "b/index", "b/my café", "c/café"]
    assert list(load("b")) == ["index", "my café"]
    assert list(load("a/index.md", "b/index.MD", "c/notes.txt", "a/index.md")) == ["a/index", "b/index", "notes"]
    assert load().select("c/cafe\u0301.md") and load("a/index.md").select("a/index.md")


def test_two_files_with_the_same_stem_get_different_namespaces(write):
    write({"a.md": "one", "a.markdown": "two"})
    site = load()
    assert {name: doc.select_one("block").text for name, doc in site.items()} == {"a": "one", "a.markdown": "two"}
    assert "a.markdown" in site.warnings[0] and load().select_one("a.markdown").text == "two"


def test_a_site_inside_a_folder_keeps_its_own_namespaces(write):
    write(
        {
            "notes.md": "x",
            "app/mkdocs.yml": "",
            "app/docs/a.md": "x",
            "app/site/a/index.md": "x",
            "node_modules/m.md": "x",
        }
    )
    assert list(load()) == ["notes", "a"] and load().select("app/docs/a::root") == []


def test_symlink_loops_dead_symlinks_and_pipes_do_not_stop_the_walk(write):
    root = write({"sub/a.md": "x"})
    (root / "sub/up").symlink_to("..")
    (root / "self.md").symlink_to("self.md")
    (root / "dead.md").symlink_to("gone.md")
    os.mkfifo(root / "pipe.md")
    site = load()
    assert list(site) == ["sub/a"]
    assert {error.file: error.code for error in site.errors} == {
        "dead.md": "FILE_NOT_FOUND",
        "pipe.md": "UNREADABLE",
        "self.md": "UNREADABLE",
    }


def test_a_file_that_is_not_utf_8_is_an_error(write):
    write({"latin.md": b"caf\xe9", "wide.md": "# A".encode("utf-16-le"), "image.md": b"\x89PNG\0"})
    assert all(error.file in error.message and "Save it as UTF-8" in error.message for error in load().errors)
    assert [error.type for error in load().errors] == ["PARSE_ERROR"] * 3


def test_an_empty_folder_gets_a_warning(write):
    assert load().warnings == [".: no Markdown files were found. Check the path and what the site excludes."]


@pytest.mark.parametrize("suffix", markdown_extensions)
def test_every_markdown_suffix_of_mkdocs_is_a_page(write, suffix):
    write({"mkdocs.yml": "", f"docs/a{suffix}": "# A", "docs/b.md": f'--mdsel-- "a{suffix}#a"'})
    assert [node.selector for node in load().select("#a")] == ["b::#a", "a::#a"][:: -1 if suffix == ".md" else 1]


def test_paths_on_two_drives_of_windows(monkeypatch):
    windows = SimpleNamespace(path=ntpath, sep="\\", getcwd=lambda: "C:\\site")
    for module in (files, discovery, namespaces):
        monkeypatch.setattr(module, "os", windows)
    assert files.relative_path("D:\\notes\\a.md", "C:\\site\\docs") == "../D/notes/a.md"
    assert discovery.display_path_of("a.md", "D:\\notes\\mkdocs.yml") == "D:\\notes\\mkdocs.yml"
    assert namespaces._common_folder(["C:\\a", "D:\\a"]) == "C:\\"


def test_no_more_processes_than_windows_can_wait_on(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(128), raising=False)
    assert workers.process_count() == 61
