"""What follows a moved section: links, embeds, includes and the config."""

import re
from pathlib import Path

import pytest

from mdsel_ext import check, load, mv
from tests.editing.sections.conftest import files_in

GUIDE = "# Guide\n\n## Use\n\nFirst.\n\n## Glaze\n\nGlaze it.\n\n### Dip\n\nTwice.\n\n## Fire\n\nHot.\n"


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("[a](guide.md#dip)", "[a](t/glaze.md#dip)"),
        ("[a](guide.md#fire) [b](guide.md)", "[a](guide.md#fire) [b](guide.md)"),
        ("[a](./guide.md?x=1#dip:~:text=Twice)", "[a](./t/glaze.md?x=1#dip:~:text=Twice)"),
        ('<a href="guide/#glaze">a</a>', '<a href="t/glaze/#glaze">a</a>'),
        ("<https://s.example/d/guide/#dip>", "<https://s.example/d/t/glaze/#dip>"),
        ("[a](https://s.example/d/old/#dip)", "[a](https://s.example/d/t/glaze/#dip)"),
        ("[a](guide.md#mdsel=guide::%23dip)", "[a](t/glaze.md#mdsel=t%2Fglaze%3A%3A%23dip)"),
        ("[a]\n\n[a]: guide.md#dip", "[a]\n\n[a]: t/glaze.md#dip"),
    ],
)
def test_links_from_other_pages_follow(moved, link, expected):
    config = "site_url: https://s.example/d/\nplugins:\n- redirects:\n    redirect_maps: {old.md: guide.md}\n"
    assert moved({"guide.md": GUIDE, "index.md": link}, "guide#glaze", "t/glaze.md", config)["index.md"] == expected


def test_links_in_both_halves_follow(moved):
    links = '[d](#dip) [f](#fire) [g](guide.md#dip) <a href="#dip">d</a> <a href="#fire">f</a> '
    links += '![i](i.png) <img src="../i.png">'
    pages = moved({"guide.md": GUIDE.replace("Twice.", links) + links, "i.png": ""}, "guide#glaze", "t/glaze.md")
    assert pages["guide.md"].endswith(
        '[d](t/glaze.md#dip) [f](#fire) [g](t/glaze.md#dip) <a href="../t/glaze/#dip">d</a> <a href="#fire">f</a> '
        '![i](i.png) <img src="../i.png">'
    )
    assert pages["t/glaze.md"].endswith(
        '[d](#dip) [f](../guide.md#fire) [g](glaze.md#dip) <a href="#dip">d</a> <a href="../../guide/#fire">f</a> '
        '![i](../i.png) <img src="../../i.png">\n'
    )


def test_ids_that_shift_on_either_page_are_followed(moved):
    page = "# {0}\n\n## Use\n\n{0}1 [n](#use_1)\n\n## Use\n\n{0}2 [p](#use)\n"
    links = "[a1](a.md#use) [a2](a.md#use_1) [b1](b.md#use) [b2](b.md#use_1)"
    pages = {"a.md": page.format("A"), "b.md": page.format("B"), "index.md": links}
    assert moved(pages, "a::heading:h2[0]", "b::heading:h2[0]", before=True) == {
        "a.md": "# A\n\n## Use\n\nA2 [p](b.md#use)\n",
        "b.md": "# B\n\n## Use\n\nA1 [n](a.md#use)\n\n## Use\n\nB1 [n](#use_2)\n\n## Use\n\nB2 [p](#use_1)\n",
        "index.md": "[a1](b.md#use) [a2](a.md#use) [b1](b.md#use_1) [b2](b.md#use_2)",
    }


def test_links_to_a_merged_page_lead_to_its_section(moved):
    pages = {
        "a.md": "# A\n\n[b](g/b.md)\n",
        "g/b.md": "# B\n\n[a](../a.md#a) [t](#)\n",
        "index.md": '<a href="g/b/">b</a>',
    }
    assert moved(pages, "g/b.md", "a.md#a") == {
        "a.md": "# A\n\n[b](#b)\n\n## B\n\n[a](#a) [t](#b)\n",
        "index.md": '<a href="a/#b">b</a>',
    }


def test_links_to_tabs_footnotes_and_lines_of_code_follow(site):
    section = '## {0}\n\n=== "T"\n\n    {0}[^{1}]\n\n```\n{0}\nx\n```\n\n'
    ids = ["__tabbed_2_1", "fn:b", "fnref:b", "__codelineno-1-2", "__codelineno-1-1:2"]
    links = " ".join(f"[a](a.md#{id})" for id in ids)
    extensions = "[footnotes, pymdownx.tabbed, pymdownx.superfences, {pymdownx.highlight: {anchor_linenums: true}}]"
    page = section.format("One", "a") + section.format("Two", "b") + "[^a]: A\n[^b]: B\n"
    site({"a.md": page, "index.md": links}, "theme: material\n", extensions)
    assert not check(".", links=True).errors
    assert mv("a.md#two", "c.md").unmended == []
    expected = links.replace("a.md", "c.md").replace("d_2", "d_1").replace("lineno-1", "lineno-0")
    assert Path("docs/index.md").read_text() == expected


def test_a_link_to_a_block_gets_the_pin_that_the_block_has_after_its_own_links_change(site):
    site({"guide.md": GUIDE.replace("Twice.", "[f](#fire)")})
    site({"index.md": f"[a](guide.md#mdsel=%23dip%3Fpin%3D{load().select_one('guide#dip').pin})"})
    assert mv("guide#glaze", "c.md").unmended == []
    assert Path("docs/index.md").read_text() == f"[a](c.md#mdsel=%23dip%3Fpin%3D{load().select_one('c#dip').pin})"


def test_the_navigation_and_the_redirects_follow(site):
    config = "nav:\n  - Guide: guide.md  # first\n  - Dip: guide/#dip\n  - b.md\n"
    config += "plugins:\n  - redirects:\n      redirect_maps:\n"
    config += "        dip.md: guide.md#dip\n        glaze.md: guide.md#glaze\n        c.md: b.md\n"
    site({"guide.md": GUIDE, "b.md": "# B\n"}, config)
    assert "The redirect from glaze.md to guide.md#glaze was removed" in mv("guide#glaze", "glaze.md").warnings[0]
    assert mv("b.md", "guide.md#fire").unmended == []
    assert (
        Path("mkdocs.yml")
        .read_text()
        .endswith(
            "nav:\n  - Guide: guide.md  # first\n  - Glaze: glaze.md\n  - Dip: glaze/#dip\nplugins:\n  - redirects:\n"
            "      redirect_maps:\n        dip.md: glaze.md#dip\n        c.md: guide.md#b\n"
        )
    )


def test_embeds_follow_with_their_pins(site):
    embed = '--mdsel-- "{}"\n'.format
    site({"guide.md": GUIDE.replace("Twice.", "[f](#fire)\n\n" + embed("#use/block[0]") + "\n" + embed("./o.md#o"))})
    site({"o.md": "## O\n", "guide.md": Path("docs/guide.md").read_text() + "\n" + embed("#glaze/block:paragraph[0]")})
    site({"index.md": "# I\n\n" + embed(f"guide.md#dip?pin={load().select_one('guide#dip').pin}")})
    text = load().select_one("index::document").text
    assert mv("guide#glaze", "t/glaze.md").unmended == []
    pages = files_in("docs")
    assert pages["index.md"] == "# I\n\n" + embed(f"t/glaze.md#dip?pin={load().select_one('t/glaze#dip').pin}")
    assert pages["guide.md"].endswith(embed("t/glaze::#glaze/block:paragraph[0]"))
    assert pages["t/glaze.md"].endswith(embed("guide::#use/block[0]") + "\n" + embed("../o.md#o"))
    assert load().select_one("index::document").text == text


def test_an_embed_of_a_merged_page_shows_only_its_section(moved):
    pages = {
        "a.md": "# A\n\n1\n",
        "b.md": "# B\n\n2\n\n3\n",
        "i.md": '# I\n\n--mdsel-- "b.md"\n\n--mdsel-- "b::block:paragraph"\n',
    }
    expected = '# I\n\n--mdsel-- "a.md#b"\n\n--mdsel-- "a::#b/block:paragraph"\n'
    assert moved(pages, "b.md", "a#a")["i.md"] == expected


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('--mdsel-- "guide.md#guide"', "The move changes what the embed guide.md#guide shows."),
        ('--mdsel-- "guide::block:paragraph"', "no longer selects the same nodes"),
        ('--8<-- "docs/guide.md"', "The move changes the text that this includes from guide.md."),
        ('{% include-markdown "./guide.md" %}', "The move changes guide.md, which this tag includes."),
    ],
)
def test_a_page_that_shows_more_or_less_afterwards_is_listed(site, line, problem):
    site({"guide.md": GUIDE, "index.md": f"# I\n\n{line}\n"}, "plugins: [include-markdown]\n")
    (listed,) = mv("guide#glaze", "c.md").unmended
    assert listed.startswith("docs/index.md:3: ") and problem in listed


def test_a_snippet_follows_its_named_part(moved):
    part = "<!-- --8<-- [start:dip] -->\nTwice.\n<!-- --8<-- [end:dip] -->"
    pages = {"guide.md": GUIDE.replace("Twice.", part), "index.md": '--8<-- "docs/guide.md:dip"\n'}
    assert moved(pages, "guide#glaze", "t/c.md")["index.md"] == '--8<-- "docs/t/c.md:dip"\n'


def test_includes_that_are_relative_to_their_page_are_rewritten(site, shell):
    includes = '--8<-- "s.txt"\n\n{% include-markdown "./tag.txt" %}'
    pages = {"guide.md": GUIDE.replace("Twice.", includes), "s.txt": "SNIPPET", "tag.txt": "TAG"}
    extensions = "[{pymdownx.snippets: {base_path: !relative '', restrict_base_path: false, check_paths: true}}]"
    site(pages, "plugins: [include-markdown]\n", extensions)
    assert mv("guide#glaze", "t/c.md").unmended == []
    assert shell("mkdocs build --strict && grep -c 'SNIPPET\\|TAG' site/t/c/index.html").out == "2\n"


def test_a_link_in_a_snippet_that_both_halves_include_is_listed(site, write):
    write({"s.txt": "[u](#use)\n"})
    site({"guide.md": GUIDE.replace("Twice.", '--8<-- "s.txt"') + '\n--8<-- "s.txt"\n'})
    (listed,) = mv("guide#glaze", "c.md").unmended
    assert listed.startswith("docs/c.md:7: This page needs guide.md#use as a link's target")


def test_links_to_what_a_build_adds_follow_the_directive(site):
    pages = {
        "api.md": "# API\n\n## A\n\n::: pkg.a\n\n## B\n\n::: pkg.b\n",
        "index.md": "[a](api.md#pkg.a.f) [b](api.md#pkg.b.g)",
    }
    site(pages, "plugins: [mkdocstrings]\n")
    outcome = mv("api.md#b", "b.md")
    assert Path("docs/index.md").read_text() == "[a](api.md#pkg.a.f) [b](b.md#pkg.b.g)"
    assert outcome.unmended == [
        "docs/b.md:3: A build adds content here, such as docstrings, and it has moved. Check its heading levels. "
        "The old URLs of its anchors are neither listed nor kept."
    ]


def test_links_to_headings_in_an_included_file_follow_the_tag(site):
    pages = {"guide.md": GUIDE.replace("Twice.", '{% include-markdown "./p.txt" %}'), "b.md": "# B\n"}
    site(pages | {"p.md": "#### P\n\n[f](#fire)\n", "index.md": "[p](guide.md#p)"}, "plugins: [include-markdown]\n")
    Path("docs/guide.md").write_text(pages["guide.md"].replace("p.txt", "p.md"))
    (listed,) = mv("guide#glaze", "b.md").unmended
    assert listed.startswith("docs/b.md:9: The link #fire in p.md is relative to the page that includes it")
    assert Path("docs/index.md").read_text() == "[p](b.md#p)"


def test_a_mention_of_the_old_address_is_listed(site, write):
    site({"guide.md": GUIDE})
    write({"hook.py": 'URL = "guide/#dip"\nOTHER = "guide/#fire"\n'})
    assert [item.partition(": ")[0] for item in mv("guide#glaze", "c.md").unmended] == ["hook.py:1"]


@pytest.mark.parametrize("github", [False, True])
def test_a_readme_follows_a_sites_section_by_githubs_anchors(site, write, shell, github):
    site({"guide.md": GUIDE.replace("Dip", "Dip & dry")})
    write({"README.md": "[d](docs/guide.md#dip--dry)\n"})
    shell("git init -q")
    assert mv("guide#glaze", "t/c.md", github=github).unmended == []
    assert Path("README.md").read_text() == "[d](docs/t/c.md#dip--dry)\n"


def test_with_github_sections_move_between_a_repositorys_files(write, shell):
    readme = (
        "# P\n\n[u](#use) [v](#use-1)\n\n## Use\n\n1) [l] ![i](i.png)[^a]\n\n## Use\n\n[l]: /NEWS.md\n[^a]: Note.\n"
    )
    write({"README.md": readme, "NEWS.md": "# N\n\n[u](./#use)\n", "i.png": ""})
    shell("git init -q")
    outcome = mv("README::heading:h2[0]", "more/USE.md", github=True)
    assert files_in() == {
        "README.md": "# P\n\n[u](more/USE.md#use) [v](#use)\n\n## Use\n",
        "more/USE.md": "# Use\n\n1) [l] ![i](../i.png)[^a]\n\n[l]: /NEWS.md\n\n[^a]: Note.\n",
        "NEWS.md": "# N\n\n[u](./more/USE.md#use)\n",
        "i.png": "",
    }
    assert outcome.unmended == [] and any("GitHub cannot redirect" in warning for warning in outcome.warnings)
    assert mv("more/USE.md", "NEWS.md#n", github=True).unmended == []
    assert not check(".", links=True, github=True).errors and sorted(files_in()) == ["NEWS.md", "README.md", "i.png"]


def test_with_github_text_does_not_leave_an_html_element_or_enter_a_site(site, write, shell, refused):
    site({"guide.md": GUIDE})
    write({"README.md": "# P\n\n## A\n\n<details>\n\n## B\n\n</details>\n\n## C\n"})
    shell("git init -q")
    assert "would end up in another container" in refused("README.md#b", "B.md", github=True).message
    assert "not pages of the same site" in refused("README.md#c", "docs/guide.md", github=True).message
    assert "pass --github" in refused("README.md#c", "guide.md").message


def test_without_a_config_links_are_paths(write):
    write({"a.md": '# A\n\n<a href="#b">b</a>\n\n## B\n\n[a](#a)\n'})
    assert mv("a.md#b", "g/b.md").unmended == []
    assert files_in() == {"a.md": '# A\n\n<a href="g/b.md#b">b</a>\n', "g/b.md": "# B\n\n[a](../a.md#a)\n"}


@pytest.mark.host
def test_under_zensical_raw_links_name_files(write, shell):
    config = '[project]\nsite_name = "s"\nnav = [{ "Guide" = "guide.md" }]\n'
    write({"zensical.toml": config, "docs/guide.md": GUIDE + '\n<a href="#dip">d</a>\n'})
    assert mv("guide#glaze", "t/glaze.md").unmended == []
    assert shell("zensical build --strict").status == 0
    assert '<a href="../t/glaze/#dip">d</a>' in Path("site/guide/index.html").read_text()


def test_a_navigation_entry_keeps_a_path_when_its_section_moves_to_the_home_page(site):
    site({"guide.md": GUIDE, "index.md": "# Home\n"}, "nav: [index.md, guide.md, {Dip: 'guide/#dip'}]\n")
    assert mv("guide#glaze", "index.md").unmended == []
    assert "{Dip: './#dip'}" in Path("mkdocs.yml").read_text()


@pytest.mark.parametrize("include", ['--mdsel-- "guide#guide"', '--8<-- "docs/guide.md"'])
@pytest.mark.parametrize(
    ("old", "new", "options", "changed", "lost"),
    [
        ("b#bee", "guide#use", {"before": True}, {}, ["/b/#bee"]),
        ("guide#fire", "guide#use", {"before": True}, {}, []),
        ("guide#dip", "guide#glaze", {"after": True}, {}, []),
        ("guide#use", "n.md", {}, {"index.md#use": "n.md#use"}, ["/guide/#use", "/#use"]),
    ],
)
def test_links_into_a_page_that_shows_the_changed_one_keep_their_headings(
    site, include, old, new, options, changed, lost
):
    urls = ["index.md#use", "index.md#glaze", "index.md#fire"]
    links = ", ".join(f"[a]({url})" for url in urls) + '\n\n--mdsel-- "index#fire"\n'
    site({"guide.md": GUIDE, "b.md": "# B\n\n## Bee\n", "index.md": f"{include}\n", "c.md": links})
    outcome = mv(old, new, **options)
    assert [item.partition(": ")[0] for item in outcome.unmended] == ["docs/index.md:1"]
    assert Path("docs/c.md").read_text().startswith(", ".join(f"[a]({changed.get(url, url)})" for url in urls))
    assert outcome.lost_urls == lost


@pytest.mark.parametrize(
    "config", [{"mkdocs.yml": "site_name: s\n"}, {"zensical.toml": '[project]\nsite_name = "s"\n'}]
)
@pytest.mark.parametrize(
    "moves",
    [
        [("guide#glaze", "b.md"), ("b#glaze", "guide.md")],
        [("guide#glaze", "n.md"), ("n.md", "guide#guide")],
        [("guide.md", "b#b"), ("b#guide", "guide.md")],
    ],
)
def test_moving_text_back_removes_its_redirects(write, config, moves):
    write({**config, "docs/guide.md": GUIDE, "docs/b.md": "# B\n", "docs/index.md": "[d](guide.md#dip)"})
    for old, new in moves:
        outcome = mv(old, new, keep_urls=True)
        assert (outcome.unmended, outcome.lost_urls) == ([], [])
    assert Path("docs/index.md").read_text() == "[d](guide.md#dip)"
    assert not re.search(r'guide.md#dip"?( =|:)', Path(*config).read_text()) and not check(".", links=True).errors


@pytest.mark.parametrize("keep_urls", [False, True])
def test_a_new_page_at_a_redirected_path_loses_or_keeps_the_anchors_that_the_redirect_carried(site, keep_urls):
    site({"a.md": "# A\n\n## One\n", "b.md": "# B\n\n## Bee\n"})
    mv("a.md", "c.md", keep_urls=True)
    assert mv("b#bee", "a.md", keep_urls=keep_urls).lost_urls == (
        ["/a/"] if keep_urls else ["/b/#bee", "/a/", "/a/#a", "/a/#one"]
    )
    assert ("a.md#one: c.md#one" in Path("mkdocs.yml").read_text()) == keep_urls


def test_the_redirected_anchors_of_a_lost_page_are_lost_too(site):
    site({"a.md": "# A\n\n## One\n", "b.md": "# B\n"})
    mv("a#one", "b.md", keep_urls=True)
    outcome = mv("a.md", "b#b")
    assert (outcome.unmended, outcome.lost_urls) == ([], ["/a/", "/a/#a", "/a/#one"])


def test_a_kept_anchor_gives_way_to_a_heading_that_arrives(site):
    site(
        {
            "a.md": '# A\n\n## Uno<span id="one"></span>\n',
            "b.md": "# B\n\n## One\n",
            "i.md": "[a](a.md#one) [b](b.md#one)",
        }
    )
    outcome = mv("b#one", "a.md", keep_urls=True)
    assert files_in("docs") == {
        "a.md": "# A\n\n## Uno\n\n## One\n",
        "b.md": "# B\n",
        "i.md": "[a](a.md#uno) [b](a.md#one)",
    }
    assert outcome.lost_urls == ["/a/#one"]


def test_the_navigation_entry_of_a_merged_page_that_has_a_translation_gets_no_anchor(site):
    languages = "[{locale: en, name: E, default: true}, {locale: fr, name: F}]"
    site(
        {"a.md": "# A\n", "a.fr.md": "# F\n", "b.md": "# B\n"},
        f"nav: [a.md, b.md]\nplugins: [i18n: {{languages: {languages}}}]\n",
    )
    assert any("navigation entry a.md" in item for item in mv("a.md", "b#b").unmended)
    assert "nav: [a.md, b.md]" in Path("mkdocs.yml").read_text()


def test_a_page_that_is_split_off_an_unlisted_one_gets_a_warning(site):
    site({"guide.md": GUIDE, "b.md": "# B\n"}, "nav: [b.md]\n")
    assert "so it does not list c.md either" in mv("guide#glaze", "c.md").warnings[0]


def test_an_authors_id_on_a_paragraph_is_a_url_too(site):
    site({"a.md": "# A\n\n## One\n\nText.[^1]\n{#para}\n\nMore <a id='in'></a>text.\n\n[^1]: Note.\n"})
    assert mv("a#one", "c.md", dry_run=True).lost_urls == ["/a/#one", "/a/#para", "/a/#in"]
    assert mv("a#one", "c.md", keep_urls=True).lost_urls == []
    assert "a.md#para: c.md#para" in Path("mkdocs.yml").read_text()


def test_an_option_that_lists_only_the_old_page_is_reported(site):
    config = "plugins:\n- llmstxt:\n    sections:\n      Use: [guide.md]\n      More: [more/*.md]\n"
    site({"guide.md": GUIDE}, config)
    assert mv("guide#use", "more/use.md").unmended == []
    assert (
        mv("guide#glaze", "c.md").unmended[0].startswith("mkdocs.yml:6: plugins.llmstxt.sections applies to guide.md")
    )


def test_with_github_a_site_that_includes_the_changed_file_keeps_its_links(site, write, shell):
    site({"a.md": '--8<-- "HELP.md"\n', "index.md": "[d](a.md#dip) [f](a.md#fire)"})
    write({"HELP.md": GUIDE, "O.md": "# O\n"})
    shell("git init -q")
    outcome = mv("HELP.md#use", "O.md", github=True)
    assert Path("docs/index.md").read_text() == "[d](a.md#dip) [f](a.md#fire)"
    assert sorted(outcome.lost_urls) == ["/a/#use", "HELP.md#use"]


def test_a_heading_in_html_is_listed_if_the_levels_shift(site):
    site({"guide.md": GUIDE.replace("Twice.", "<h4>Raw</h4>"), "b.md": "# B\n"})
    assert mv("guide#glaze", "b.md", dry_run=True).unmended == []
    assert mv("guide#glaze", "c.md").unmended[0].startswith("docs/c.md:7: This HTML has a heading")
