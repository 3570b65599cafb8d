"""Tests of `lost_urls` and `--keep-urls`."""

import json
import re
from pathlib import Path

import pytest

from mdsel_ext import MdselError, load, mv, rename
from tests.editing.by_hand import record

PAGE = "# A\n\n## Firing\n\nHot.\n"
HOSTS = pytest.mark.parametrize("host", ["mkdocs", "zensical"])


def read(name):
    return Path(name).read_bytes().decode()


def entries():
    return dict(re.findall(r"([\w/.#-]+\.md[\w#-]*): ([\w/.#-]+)", read("mkdocs.yml")))


def redirects(**maps):
    pairs = ", ".join(f"{old}: {new}" for old, new in maps.items())
    return f"site_name: s\nplugins: [redirects: {{redirect_maps: {{{pairs}}}}}]\n"


@pytest.fixture
def site(write):
    def site(config="site_name: s\n", **pages):
        write({"mkdocs.yml": config, **{f"docs/{name}.md": text for name, text in {"a": PAGE, **pages}.items()}})

    return site


@pytest.mark.parametrize(
    ("config", "urls"),
    [
        ("site_name: s", ["/a/", "/a/#a", "/a/#firing"]),
        ("use_directory_urls: false", ["/a.html", "/a.html#a", "/a.html#firing"]),
        ("site_url: https://example.org/d", [f"https://example.org/d/a/{end}" for end in ("", "#a", "#firing")]),
        ("exclude_docs: '[ab].md'", []),
    ],
)
def test_a_move_lists_the_urls_that_it_loses(site, mdsel, config, urls):
    site(config)
    ran = mdsel("mv", "a.md", "b.md")
    assert ran.data["lost_urls"] == urls and read("mkdocs.yml") == config
    assert len(re.findall("breaks 3 URLs.*--keep-urls", ran.out)) == bool(urls)


def test_a_page_that_keeps_its_url_needs_nothing(site):
    site()
    outcome = mv("a.md", "a/index.md", keep_urls=True)
    assert (outcome.lost_urls, outcome.warnings, outcome.files) == ([], [], ["docs/a/index.md"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## Firing ##\n", "## Baking@ ##\n"),
        ("## Firing { .hot }\n", "## Baking@ { .hot }\n"),
        ("\ufeffFiring\r\n------", "\ufeffBaking@\r\n------"),
        ("> ## Firing <a id='x'></a>\n", "> ## Baking@ <a id='x'></a>\n"),
        ("## Firing {#firing}\n", "## Baking {#firing}\n"),
    ],
)
def test_a_renamed_heading_keeps_its_id_until_it_is_renamed_back(site, before, after):
    site("markdown_extensions: [attr_list]", a=before)
    outcome = rename("a#firing", "Baking", keep_urls=True)
    assert read("docs/a.md") == after.replace("@", '<span id="firing"></span>') and not outcome.lost_urls
    assert load().select_one("a#firing").pin == outcome.pin
    outcome = rename("a#firing", "Firing")
    assert read("docs/a.md") == before and load().select_one(outcome.selector).pin == outcome.pin
    assert outcome.lost_urls == (["/a/#baking"] if "@" in after else [])


def test_another_heading_takes_a_kept_id(site):
    site(a=f"{PAGE}\n## Other\n", b="[1](a.md#other)\n")
    rename("a#firing", "Baking", keep_urls=True)
    Path("docs/c.md").write_text("[2](a.md#firing)\n")
    outcome = rename("a#other", "Firing", keep_urls=True)
    assert read("docs/a.md") == '# A\n\n## Baking\n\nHot.\n\n## Firing<span id="other"></span>\n'
    assert (read("docs/b.md"), read("docs/c.md")) == ("[1](a.md#firing)\n", "[2](a.md#baking)\n")
    assert outcome.lost_urls == ["/a/#firing"] and "other content now has that id" in outcome.warnings[-1]


def test_pins_cover_the_new_anchor(site, mdsel):
    site("markdown_extensions: [mdsel, pymdownx.snippets]")
    for name, target in [("b", "a#firing"), ("c", "b#b")]:
        Path(f"docs/{name}.md").write_text(f'# {name}\n\n--mdsel-- "{target}?pin={load().select_one(target).pin}"\n')
    outcome = rename("a#firing", "Baking", keep_urls=True)
    assert not outcome.lost_urls and not outcome.unmended
    ran = mdsel("check")
    assert ran.status == 0 and not ran.json.get("warnings")
    assert load().select_one("c#firing").title == "Baking"


def test_a_title_that_would_swallow_the_anchor_is_refused(site):
    site()
    with pytest.raises(MdselError, match="anchor that keeps the id firing"):
        rename("a#firing", "Baking \\", keep_urls=True, github=True, config=False)
    assert read("docs/a.md") == PAGE


@HOSTS
def test_chains_are_collapsed_and_a_page_that_returns_loses_its_redirect(site, host):
    site()
    added = mv("a.md", "b.md", keep_urls=True, host=host)
    assert any("needs the package mkdocs-redirects" in text for text in added.warnings) == (host == "mkdocs")
    assert mv("b.md", "c.md", keep_urls=True, host=host).warnings == []
    assert entries() == {"a.md": "c.md", "b.md": "c.md"}
    assert "from a.md to c.md was removed" in mv("c.md", "a.md", keep_urls=True, host=host).warnings[0]
    assert entries() == {"b.md": "a.md", "c.md": "a.md"}


def test_a_file_that_a_redirect_replaces_on_purpose_is_left_alone(site):
    site(redirects(**{"stub.md": "a.md"}), stub="Moved.")
    mv("a.md", "b.md", keep_urls=True)
    assert entries() == {"stub.md": "b.md", "a.md": "b.md"}


@HOSTS
def test_an_anchor_redirect_follows_later_changes(site, host):
    site(redirects(**{"old.md": "a.md"}))
    split = {"a.md": "# A\n", "f.md": "# Firing\n\nHot.\n"}
    assert record(split, {"a.md#firing": "f.md#firing"}, host).lost_urls == []
    assert entries() == {"old.md": "a.md", "a.md#firing": "f.md#firing", "old.md#firing": "f.md#firing"}
    rename("f#firing", "Baking", host=host)
    mv("f.md", "g.md", host=host)
    assert mv("a.md", "b.md", keep_urls=True, host=host).lost_urls == []
    pages = {"old.md": "b.md", "a.md": "b.md"}
    assert entries() == {**pages, "a.md#firing": "g.md#baking", "old.md#firing": "g.md#baking"}


@HOSTS
def test_an_anchor_that_a_link_uses_is_also_redirected_at_the_new_path(site, host):
    site(b="[f](a.md#firing)\n")
    record({"a.md": "# A\n", "f.md": "# Firing\n"}, {"a.md#firing": "f.md#firing"}, host)
    assert not mv("a.md", "c.md", keep_urls=True, host=host).unmended
    assert entries() == {"a.md": "c.md", "a.md#firing": "f.md#firing", "c.md#firing": "f.md#firing"}
    assert load(host=host).links()[0]["status"] == "ok"


@HOSTS
@pytest.mark.parametrize("destination", ["b#b", "c.md"])
def test_the_old_address_of_a_redirect_is_not_listed_as_a_reference(site, host, destination):
    site("site_name: s\nextra: {help: 'a.md#firing'}\n", b="# B\n")
    mv("a#firing", "f.md", keep_urls=True, host=host)
    outcome = mv("a.md", destination, keep_urls=True, host=host)
    assert entries()["a.md#firing"] == "f.md#firing"
    assert [problem.split(": ")[0] for problem in outcome.unmended] == ["mkdocs.yml:2"]


def test_the_old_address_of_a_redirect_in_toml_is_not_listed_as_a_reference(write):
    write({"zensical.toml": '[project]\nsite_name = "s"\n', "docs/a.md": PAGE, "docs/b.md": "# B\n"})
    mv("a#firing", "f.md", keep_urls=True)
    assert mv("a.md", "b#b", keep_urls=True).unmended == []
    assert '"a.md#firing" = "f.md#firing"' in read("zensical.toml")


@HOSTS
def test_a_section_that_returns_loses_its_redirect(site, host):
    site()
    record({"a.md": "# A\n", "f.md": "# Firing\n"}, {"a.md#firing": "f.md#firing"}, host)
    outcome = record({"a.md": PAGE, "f.md": None}, {"f.md": "a.md#firing", "f.md#firing": "a.md#firing"}, host)
    assert entries() == {"f.md": "a.md#firing", "f.md#firing": "a.md#firing"} and not outcome.lost_urls
    outcome = record({"a.md": "# A\n", "f.md": "# Firing\n"}, {"a.md#firing": "f.md#firing"}, host, keep=False)
    assert entries() == {} and outcome.lost_urls == ["/a/#firing"]


def test_a_page_that_is_lost_takes_its_anchor_redirects_with_it(site):
    site(b="# B\n")
    record({"a.md": "# A\n", "f.md": "# Firing\n"}, {"a.md#firing": "f.md#firing"})
    outcome = record({"a.md": None, "b.md": "# B\n\n## A\n"}, {"a.md": "b.md#a"}, keep=False)
    assert entries() == {} and "its page is gone" in outcome.warnings[0]


def test_a_change_that_was_made_by_hand(site):
    site(redirects(**{"older.md": "old.md", "away.md": "https://example.org/"}))
    moved = {"old.md": "a.md", "old.md#old": "a.md#a", "old.md#firing": "a.md#firing", "away.md": "a.md"}
    assert record({}, moved).lost_urls == []
    assert entries() == {"older.md": "a.md", "away.md": "https", "old.md": "a.md"}
    assert read("docs/a.md").startswith('# A<span id="old"></span>\n') and record({}, moved).files == []


def test_what_cannot_be_kept_says_why(site, write):
    site("markdown_extensions: [pymdownx.snippets]", b='--8<-- "part.md"\n')
    write({"docs/i.png": "", "part.md": "## New\n", "plain/a.md": PAGE})
    assert "included" in record({}, {"b.md#old": "b.md#new"}).warnings[0]
    outcome = mv("i.png", "j.png", keep_urls=True)
    assert outcome.lost_urls == ["/i.png"] and "only pages" in outcome.warnings[0]
    assert rename("a#firing", "Baking", "plain", config=False, keep_urls=True).lost_urls == []
    outcome = mv("a.md", "b.md", "plain", config=False, keep_urls=True)
    assert outcome.lost_urls == ["a.md", "a.md#a", "a.md#firing", "a.md#baking"] and "config" in outcome.warnings[0]


def test_a_posts_url_depends_on_its_title(site):
    site("theme: material\nplugins: [blog]", **{"blog/posts/p": f"---\ndate: 2024-01-01\n---\n{PAGE}"})
    assert mv("blog/posts/p.md", "blog/posts/q.md", keep_urls=True)[-2:] == ([], [])
    assert rename("blog/posts/q#firing", "Baking", keep_urls=True).lost_urls == []
    outcome = rename("blog/posts/q#a", "B", keep_urls=True)
    assert outcome.lost_urls[0] == "docs/blog/posts/q.md" and "blog plugin" in outcome.warnings[-1]


def test_only_the_default_language_can_be_redirected(site):
    site("plugins: [i18n: {languages: [{locale: en, default: true}, {locale: fr}]}]")
    assert rename("a#firing", "Baking", dry_run=True).lost_urls == ["/a/#firing", "/fr/a/#firing"]
    assert rename("a#firing", "Baking", dry_run=True, keep_urls=True).lost_urls == []
    outcome = mv("a.md", "b.md", keep_urls=True)
    assert outcome.lost_urls == ["/fr/a/", "/fr/a/#a", "/fr/a/#firing"] and "i18n" in outcome.warnings[-1]
    assert entries() == {"a.md": "b.md"}


def test_both_readings_keep_their_anchors(site, write, shell):
    site(a="## Hat & coat\n")
    write({"README.md": "# Hat & coat\n"})
    shell("git init -q")
    lost = rename("a#hat-coat", "B", github=True, dry_run=True)
    assert lost.lost_urls == ["/a/#hat-coat", "docs/a.md#hat--coat"] and len(lost.warnings) == 1
    for file, ids in [("docs/a.md", ["hat--coat", "hat-coat"]), ("README.md", ["hat--coat"])]:
        outcome = rename(f"{Path(file).stem}::heading", "B", github=True, keep_urls=True)
        node = load(github=True).select_one(outcome.selector)
        assert (node.id, node.title, sorted(node.aliases), node.pin) == ("b", "B", ids, outcome.pin)
    rename("a#b", "Hat & coat", github=True, keep_urls=True)
    assert read("docs/a.md") == '## Hat & coat<span id="b"></span>\n'
    outcome = mv("README.md", "OLD.md", github=True, keep_urls=True)
    assert outcome.lost_urls == ["README.md", "README.md#hat--coat", "README.md#b"]
    assert "GitHub cannot redirect" in outcome.warnings[0]


def test_an_anchor_in_a_readme_serves_the_page_that_includes_it(site, write, shell, mdsel):
    site("markdown_extensions: [mdsel]")
    write({"README.md": "# R\n\n## Hat & coat\n"})
    write({"docs/a.md": f'--mdsel-- "../README.md#hat-coat?pin={load().select_one("README.md#hat-coat").pin}"\n'})
    shell("git init -q")
    outcome = rename("README.md#hat--coat", "B", github=True, dry_run=True)
    assert outcome.lost_urls == ["README.md#hat--coat", "/a/#hat-coat"]
    assert rename("README.md#hat--coat", "B", github=True, keep_urls=True).lost_urls == []
    assert mdsel("check").status == 0 and load().select_one("a#hat-coat").title == "B"


def test_the_added_plugins_do_not_make_the_site_be_parsed_again(site, monkeypatch):
    site(b="# B\n")
    load().select("heading")
    record({"a.md": "# A\n", "f.md": "# Firing\n"}, {"a.md#firing": "f.md#firing", "old.md": "a.md"})
    monkeypatch.setattr("mdsel_ext.sources.files.parsers.SiteParsers.parse", None)
    assert load().select_one("b#b").title == "B"


@pytest.mark.host
@HOSTS
def test_a_build_shows_nothing_new_but_the_anchors_and_redirects(site, shell, host):
    site("site_name: s\ntheme: {name: material, font: false}\n", index='# "Home"\n', b="# B\n")
    rename("index#home", '"Start"', keep_urls=True, host=host)
    record({"a.md": "# A\n", "f.md": "# Firing\n"}, {"a.md#firing": "f.md#firing"}, host)
    mv("b.md", "c.md", keep_urls=True, host=host)
    ran = shell(f"{host} build --strict")
    assert ran.status == 0, ran.err
    home = read("site/index.html")
    assert re.search('<h1 id="start">("|&quot;)Start("|&quot;)<span id="home"></span>', home)
    assert home.count('id="home"') == 1 and "data-mdsel" not in home and "&lt;span" not in home
    assert "../c/" in read("site/b/index.html") and next(Path("site").rglob("search*.json"))
    assert [path for path in Path("site").rglob("*") if re.search(r"\.md$|llms|mdsel\.json", path.name)] == []
    if host == "zensical":
        assert json.loads(read("site/redirect.json")) == {"a/#firing": "f/#firing"}
