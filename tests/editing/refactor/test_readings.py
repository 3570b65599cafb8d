"""Renames and moves in a repository that has a site and files for GitHub."""

from pathlib import Path

import pytest

from mdsel_ext import MdselError, check, mv, rename

CONFIG = "site_name: s\nsite_url: https://s.example/\nmarkdown_extensions: [pymdownx.snippets]\n"
PROJECT = {
    "mkdocs.yml": CONFIG,
    "docs/index.md": "[g](guide.md#smoke-veil)\n",
    "docs/guide.md": "# Guide\n\n## Smoke & veil\n\n## Tools\n",
    "README.md": '<div align="center">\n\n[g](docs/guide.md#smoke--veil) [s](https://s.example/guide/#smoke-veil)\n\n</div>\n',
    ".github/HELP.md": '<a href="/docs/guide.md#Smoke--Veil">g</a> [n](../NEWS.md#10--new)\n',
    "NEWS.md": "## 1.0 & new\n\n![i](docs/i.png) [issues](../../issues)\n",
    "docs/i.png": "",
}


def read(path):
    return Path(path).read_text("utf-8")


@pytest.fixture
def project(write, shell):
    def project(**more):
        write(PROJECT | more)
        shell("git init -q")

    return project


@pytest.mark.parametrize("github", [True, False])
def test_each_link_to_a_renamed_page_heading_follows_the_rules_of_its_own_file(project, shell, github):
    project()
    assert rename("guide#smoke-veil", "Hat & gloves", github=github).unmended == []
    assert read("docs/index.md") == "[g](guide.md#hat-gloves)\n"
    assert "(docs/guide.md#hat--gloves) [s](https://s.example/guide/#hat-gloves)" in read("README.md")
    assert 'href="/docs/guide.md#hat--gloves"' in read(".github/HELP.md")
    assert check(links=True, github=True).errors == []


@pytest.mark.parametrize("github", [True, False])
@pytest.mark.parametrize("path", [".", "docs"])
def test_a_moved_page_is_found_from_the_repository_s_files(project, github, path):
    project()
    assert mv("guide.md", "use/manual.md", path, github=github).unmended == []
    assert "(docs/use/manual.md#smoke--veil) [s](https://s.example/use/manual/#smoke-veil)" in read("README.md")
    assert 'href="/docs/use/manual.md#Smoke--Veil"' in read(".github/HELP.md")


def test_a_moved_file_keeps_its_links_and_the_site_still_includes_it(project):
    project(**{"docs/news.md": '--8<-- "NEWS.md"\n'})
    mv("NEWS.md", "notes/", github=True)
    assert read("notes/NEWS.md").endswith("![i](../docs/i.png) [issues](../../../issues)\n")
    assert "(../notes/NEWS.md#10--new)" in read(".github/HELP.md")
    assert read("docs/news.md") == '--8<-- "notes/NEWS.md"\n'


def test_a_renamed_heading_is_updated_in_the_site_that_includes_its_file(project):
    project(**{"docs/news.md": '--8<-- "NEWS.md"\n', "docs/b.md": "[n](news.md#10-new)\n"})
    assert rename("NEWS#10--new", "1.0 & old", github=True).unmended == []
    assert "(../NEWS.md#10--old)" in read(".github/HELP.md") and read("docs/b.md") == "[n](news.md#10-old)\n"


def test_a_file_s_url_on_github_is_listed(project):
    urls = ["https://github.com/o/r/blob/main/NEWS.md", "https://github.com/other/r/blob/main/NEWS.md"]
    project(
        **{"mkdocs.yml": f"{CONFIG}repo_url: https://github.com/o/r\n", "docs/b.md": f"<{urls[1]}>\n\n<{urls[0]}>\n"}
    )
    (listed,) = mv("NEWS.md", "CHANGES.md", github=True).unmended
    assert listed.startswith("docs/b.md:3: ") and urls[0] in listed


def test_without_the_option_a_link_that_works_in_both_readings_gets_githubs_anchor(project):
    project(**{"README.md": "[t](docs/guide.md#tools)\n", "OLD.md": "[g](docs/guide.md#tools){: .button }\n"})
    outcome = rename("guide#tools", "Hat & gloves")
    assert read("README.md") == "[t](docs/guide.md#hat--gloves)\n"
    assert ["--github" in warning for warning in outcome.warnings if "--keep-urls" not in warning] == [True]
    assert [item.partition(" ")[0] for item in outcome.unmended] == ["OLD.md:1:"]


@pytest.mark.parametrize(("github", "anchor", "loser"), [(True, "a--b", "docs/news.md"), (False, "a-b", "NEWS.md")])
def test_a_link_that_the_site_and_github_share_is_listed_for_one_of_them(project, github, anchor, loser):
    project(**{"docs/news.md": '--8<-- "NEWS.md"\n', "NEWS.md": "[t](#tools)\n\n## Tools\n"})
    (listed,) = rename("NEWS.md#tools", "A & b", github=github).unmended
    assert read("NEWS.md").startswith(f"[t](#{anchor})") and listed.startswith(f"{loser}:1: ")


def test_no_config_keeps_python_markdown_s_anchors(write):
    write({"a.md": "[t](#tools)\n\n## Tools\n"})
    assert rename("a#tools", "A & b", config=False, keep_urls=True).warnings == [] and read("a.md").startswith(
        "[t](#a-b)"
    )


def test_a_site_in_a_subfolder_is_part_of_its_repository(write, shell):
    write({"web/mkdocs.yml": "site_name: s", "web/docs/a.md": "# A\n", "README.md": "[a](web/docs/a.md)\n"})
    shell("git init -q")
    mv("web/docs/a.md", "web/docs/b.md", github=True)
    assert read("README.md") == "[a](web/docs/b.md)\n"
    mv("b.md", "c.md", "web", github=True)
    assert read("README.md") == "[a](web/docs/c.md)\n"


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("NEWS.md", "docs/news.md", "OUTSIDE_PROJECT"),
        ("docs/guide.md", "GUIDE.md", "OUTSIDE_PROJECT"),
        ("NEWS.md", "../NEWS.md", "OUTSIDE_PROJECT"),
        ("NEWS.md", ".git/NEWS.md", "OUTSIDE_PROJECT"),
        ("mkdocs.yml", "site.yml", "NOT_EDITABLE"),
        ("GONE.md", "NEW.md", "FILE_NOT_FOUND"),
    ],
)
def test_moves_that_are_refused(project, old, new, code):
    project()
    with pytest.raises(MdselError) as caught:
        mv(old, new, github=True)
    assert caught.value.code == code and all(read(name) == text for name, text in PROJECT.items())


@pytest.mark.parametrize(
    ("heading", "title", "expected"),
    [
        ("# C#", "F#", "# F#"),
        ("  ## Old ##", "New #", "  ## New \\# ##"),
        ("- Old\n  ---", "Newer", "- Newer\n  -----"),
    ],
)
def test_a_heading_keeps_its_form(write, heading, title, expected):
    write({"a.md": heading})
    rename("a::heading", title, github=True)
    assert read("a.md") == expected


def test_a_title_of_several_lines_is_refused(write):
    write({"a.md": "One\ntwo\n===\n"})
    with pytest.raises(MdselError, match="several lines"):
        rename("a::heading", "New", github=True)


def test_a_path_that_could_mean_two_files_is_refused(project):
    project(**{"docs/NEWS.md": "The site's."})
    with pytest.raises(MdselError, match=r"Write ./docs/NEWS.md or ./NEWS.md"):
        mv("NEWS.md", "OLD.md", github=True)
    assert mv("./NEWS.md", "./OLD.md", github=True).files == [".github/HELP.md", "OLD.md"]


@pytest.mark.parametrize("new", ["out/NEWS.md", "site/NEWS.md", "alias/NEWS.md", "hidden/NEWS.md", "inner/NEWS.md"])
def test_a_file_is_not_moved_to_where_github_does_not_show_it(project, shell, new):
    project(**{".gitignore": "out/", "inner/a.md": ""})
    shell("ln -s docs alias && ln -s .git hidden && git init -q inner")
    with pytest.raises(MdselError) as caught:
        mv("NEWS.md", new, github=True)
    assert caught.value.code == "OUTSIDE_PROJECT" and Path("NEWS.md").exists()


def test_a_submodule_s_links_start_at_its_own_top(project, shell):
    project(**{"inner/a.md": "", "inner/b.md": "[a](/a.md)"})
    shell("git init -q inner")
    mv("inner/a.md", "inner/c.md", github=True)
    assert read("inner/b.md") == "[a](/c.md)"


def test_a_move_may_empty_the_folder_that_was_passed(project):
    project(**{"pkg/x/API.md": "[n](/NEWS.md) [r](../../README.md)"})
    mv("API.md", "../API.md", "pkg/x", github=True)
    assert read("pkg/API.md") == "[n](/NEWS.md) [r](../README.md)"


def test_an_anchor_on_a_folder_is_listed_when_its_readme_moves(project):
    project(**{"pkg/README.md": "## Use", "pkg/sub/o.md": "[u](../#use)"})
    (listed,) = mv("pkg/README.md", "pkg/intro.md", github=True).unmended
    assert listed.startswith("pkg/sub/o.md:1: ") and "has no README" in listed


def test_a_title_without_an_anchor_is_refused_if_a_link_needs_one(write):
    write({"a.md": "# T\n", "b.md": "[x](a.md#t)\n"})
    with pytest.raises(MdselError, match="a link would be damaged"):
        rename("a#t", "🎉", github=True)


def test_installed_packages_are_left_alone(project):
    project(**{"env/pyvenv.cfg": "", "env/p/README.md": "[g](https://s.example/guide/#tools)"})
    assert rename("guide#tools", "Kit").files == ["docs/guide.md"]


def test_without_the_option_the_readme_above_a_site_is_updated_or_listed(write, shell):
    write({"web/mkdocs.yml": "site_name: s", "web/docs/a.md": "# A & b\n", "README.md": "[a](web/docs/a.md#a--b)\n"})
    shell("git init -q")
    (listed,) = rename("a#a-b", "C & d", "web", dry_run=True).unmended
    assert listed.startswith("README.md:1: The link web/docs/a.md#a--b is broken by this change")
    assert rename("a#a-b", "C & d").unmended == [] and read("README.md") == "[a](web/docs/a.md#c--d)\n"
