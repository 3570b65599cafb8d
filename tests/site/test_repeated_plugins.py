"""A config may list a plugin several times, and the options of each instance count."""

from pathlib import Path

import pytest

from mdsel_ext import MdselError, load

BLOGS = "theme: material\nplugins:\n  - blog: {blog_dir: news}\n  - material/blog: {blog_dir: notes}\n"
POST = "---\ndate: 2020-01-01\n{}---\n# Post\n\nText."
POSTS = {f"docs/{blog}/posts/p.md": POST.format("") for blog in ("news", "notes")}


@pytest.fixture
def site(write):
    return lambda config, files: write({"mkdocs.yml": f"site_name: s\nsite_url: https://e.org/\n{config}", **files})


def test_no_blog_s_post_gets_the_url_of_its_file(site, mdsel):
    site(BLOGS, {**POSTS, "docs/a.md": "# A"})
    urls = {document["namespace"]: document.get("url") for document in mdsel("index").data["documents"]}
    assert urls == {"a": "https://e.org/a/", "news/posts/p": None, "notes/posts/p": None}
    assert mdsel("export", "--out", "o").status == 0
    assert [str(path) for path in Path("o").rglob("*.md")] == ["o/a/index.md"]


def test_links_are_checked_against_each_blog(site, mdsel):
    links = "[a](news/archive/2020/) [b](notes/archive/2020/)\n\n[c](other/archive/2020/)\n\n[d](news/posts/d.md)"
    site(BLOGS, {**POSTS, "docs/index.md": links, "docs/news/posts/d.md": POST.format("draft: true\n")})
    ran = mdsel("check", "--links")
    assert "other/archive" in ran.out and "draft of the blog" in ran.out and len(ran.codes) == 2


def test_a_move_updates_the_options_of_each_instance(site, mdsel):
    redirects = "  - redirects: {redirect_maps: {x.md: a.md}}\n  - redirects: {redirect_maps: {b.md: a.md}}\n"
    site(BLOGS + redirects + "  - redirects\n", {**POSTS, "docs/a.md": "# A"})
    assert mdsel("mv", "docs/news", "docs/press").status == 0
    assert "because that address exists again" in mdsel("mv", "docs/a.md", "docs/b.md").out
    config = Path("mkdocs.yml").read_text()
    assert "blog_dir: press" in config and "blog_dir: notes" in config and "x.md: b.md" in config


def test_a_move_updates_the_tags_of_each_include_plugin(site, mdsel):
    plugins = "plugins: [{include-markdown: {opening_tag: '{!', closing_tag: '!}'}}, include-markdown]"
    site(plugins, {"docs/a.md": '{! include "./b.md" !}\n\n{% include "./b.md" %}', "docs/b.md": "B"})
    assert mdsel("mv", "docs/b.md", "docs/c.md").status == 0
    assert Path("docs/a.md").read_text().count("c.md") == 2


@pytest.mark.parametrize(
    ("plugins", "files"),
    [
        ("[{exclude: {glob: [s/*]}}, {exclude: {glob: [other]}}]", {}),
        ("[{meta: {meta_file: one.yml}}, {meta: {meta_file: two.yml}}]", {"docs/s/one.yml": "draft: true"}),
        ("[{meta: {meta_file: one.yml}}, meta]", {"docs/s/.meta.yml": "draft: true"}),
        (
            "[{encryptcontent: {password_inventory: {_global: x}}}, encryptcontent]",
            {"docs/a.md": "---\nlevel:\n---\nA"},
        ),
        ("[{mdsel: {exclude: [s/]}}, {mdsel: {enabled: false}}]", {}),
    ],
)
def test_export_leaves_out_what_any_instance_keeps_private(site, mdsel, plugins, files):
    site(f"plugins: {plugins}", {"docs/a.md": "# A", "docs/s/b.md": "# Secret", **files})
    assert mdsel("export", "--out", "o").status == 0
    assert [str(path) for path in Path("o").rglob("*.md")] == ["o/a/index.md"]


def test_zensical_runs_every_blog_but_only_the_last_of_most_plugins(site, mdsel):
    excludes = "  - exclude: {glob: [a.md]}\n  - exclude: {glob: [b.md]}\n"
    site(BLOGS + excludes, {**POSTS, "docs/a.md": "# A", "docs/b.md": "# B"})
    assert mdsel("export", "--host", "zensical", "--out", "o").status == 0
    assert [str(path) for path in Path("o").rglob("*.md")] == ["o/a/index.md"]


def test_the_mdsel_plugin_may_have_only_one_set_of_options(built):
    site = built("plugins: [{mdsel: {exclude: [a.md]}}, mdsel]", {"docs/a.md": "# A"}, "", status=1)
    assert "listed twice with different options" in site["log"]
    with pytest.raises(MdselError, match="listed twice with different options"):
        load()
