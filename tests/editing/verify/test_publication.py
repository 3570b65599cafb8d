"""Tests that a move neither takes a page out of the site nor publishes one unannounced."""

import pytest

from mdsel_ext import MdselError, mv

PAGES = {"docs/a.md": "# A", "docs/hidden/b.md": "# B"}


def warnings_of(old, new):
    return [warning for warning in mv(old, new).warnings if "--keep-urls" not in warning]


@pytest.mark.parametrize(
    ("config", "new", "words"),
    [
        ("exclude_docs: /hidden/", "hidden/a.md", "exclude_docs"),
        ("draft_docs: /hidden/", "hidden/a.md", "draft_docs"),
        ("", ".a.md", "default of exclude_docs"),
        ("", "templates/a.md", "templates"),
        ("plugins: [blog]", "blog/posts/a.md", "needs a date"),
    ],
)
def test_a_move_out_of_the_build_is_refused(write, config, new, words):
    root = write({"mkdocs.yml": config, **PAGES})
    with pytest.raises(MdselError, match=words) as caught:
        mv("a.md", new)
    assert caught.value.code == "EDIT_SPILLS" and (root / "docs/a.md").exists()


@pytest.mark.parametrize(
    ("config", "meta", "words"),
    [
        ("exclude_docs: /hidden/", "", "exclude_docs"),
        ("draft_docs: /hidden/", "", "draft_docs"),
        ("plugins: [mdsel: {exclude: [hidden/]}]", "", "mdsel publishes"),
        ("plugins: [meta, encryptcontent]", "password: x", "password"),
    ],
)
def test_a_move_warns_if_it_publishes_a_private_page(write, config, meta, words):
    write({"mkdocs.yml": config, **PAGES, "docs/hidden/.meta.yml": meta})
    assert warnings_of("hidden/b.md", "hidden/c.md") == warnings_of("a.md", "g/a.md") == []
    (warning,) = warnings_of("hidden/c.md", "b.md")
    assert words in warning and warning.endswith(" b.md.")


def test_a_blog_s_first_page_moves_only_with_its_configured_folder(write):
    root = write({"mkdocs.yml": "plugins: [blog: {blog_dir: news}]", "docs/news/index.md": "# News"})
    with pytest.raises(MdselError, match="would not find its first page"):
        mv("news/index.md", "news/start.md")
    mv("news", "log")
    assert (root / "mkdocs.yml").read_text() == "plugins: [blog: {blog_dir: log}]"


@pytest.mark.parametrize(("new", "warns"), [("home.md", True), ("README.md", False)])
def test_a_move_warns_if_the_site_loses_its_home_page(write, new, warns):
    write({"mkdocs.yml": "", "docs/index.md": "# Home"})
    assert ["home page" in warning for warning in warnings_of("index.md", new)] == warns * [True]


def test_a_home_page_that_is_redirected_needs_no_warning(write):
    write({"mkdocs.yml": "site_name: s\n", "docs/index.md": "# Home"})
    assert "home page" not in "".join(mv("index.md", "home.md", keep_urls=True).warnings)
