"""Which URLs count as lost, and where their content is found."""

import pytest

from tests.since.texts import CLAY, FIRING, GLAZE, GUIDE, TOOLS, redirects

WITHOUT_GLAZE = f"# Guide\n\n{CLAY}\n## Firing\n\n{FIRING}"
EDITED = GLAZE.replace("twice", "once").replace("dries", "sets")
ANCHORED = GUIDE.replace("## Glaze", '## Coat<span id="glaze"></span>')
BLOG = "theme: material\nplugins: [blog]\n"
POST = f"---\ndate: 2024-01-02\n---\n{GUIDE}"


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ({"guide/index.md": GUIDE}, {}),
        ({"guide.md": ANCHORED}, {}),
        ({"é b.md": GUIDE}, {"/guide/": ["/%C3%A9%20b/"]}),
        ({"b.md": GUIDE.replace("## Glaze", "## Coat")}, {"/guide/": ["/b/"], "/guide/#glaze": ["/b/#coat"]}),
        (
            {"guide.md": GUIDE.replace("## Glaze", "### Coat").replace(GLAZE, EDITED)},
            {"/guide/#glaze": ["/guide/#coat"]},
        ),
        ({"guide.md": GUIDE.replace("## Glaze\n", "")}, {"/guide/#glaze": ["/guide/#guide"]}),
        ({"guide.md": WITHOUT_GLAZE, "b.md": f"# Coat\n\n{EDITED}"}, {"/guide/#glaze": ["/b/#coat"]}),
        ({"guide.md": WITHOUT_GLAZE, "b.md": GLAZE}, {"/guide/#glaze": ["/b/"]}),
        (
            {"guide.md": WITHOUT_GLAZE, "b.md": f"# Glaze\n\n{GLAZE}", "c.md": f"# Glaze\n\n{GLAZE}"},
            {"/guide/#glaze": ["/b/#glaze", "/c/#glaze"]},
        ),
        (
            {"a.md": f"# Clay\n\n{CLAY}", "b.md": f"# Glaze\n\n{GLAZE}", "c.md": f"# Firing\n\n{FIRING}"},
            {
                "/guide/": ["/a/"],
                **{
                    f"/guide/#{old}": [new]
                    for old, new in [("guide", "/a/#clay"), ("glaze", "/b/#glaze"), ("firing", "/c/#firing")]
                },
            },
        ),
        (
            {"index.md": f"# Home\n\n{GUIDE.replace('# ', '## ')}"},
            {"/guide/": ["/#guide"], **{f"/guide/#{id}": [f"/#{id}"] for id in ("guide", "glaze", "firing")}},
        ),
    ],
    ids=[
        "same URL",
        "anchor",
        "moved",
        "moved and renamed",
        "edited",
        "heading removed",
        "section moved",
        "no heading",
        "copied",
        "split",
        "merged",
    ],
)
def test_where_content_is_found(change, lost, new, expected):
    change({"guide.md": GUIDE}, new)
    assert lost() == (expected, [])


def test_a_page_that_was_copied_twice_has_two_candidates(change, lost):
    change({"guide.md": GUIDE}, {"b.md": GUIDE, "c.md": GUIDE})
    assert lost()[0]["/guide/"] == ["/b/", "/c/"]


def test_a_page_that_was_cut_in_two_is_where_it_begins(change, lost):
    start, rest = f"# A\n\n{CLAY}", f"# B\n\n{GLAZE}\n{FIRING}\n{TOOLS}"
    change({"a.md": f"{start}\n#{rest}"}, {"c.md": start, "d.md": rest})
    assert lost() == ({"/a/": ["/c/"], "/a/#b": ["/d/#b"]}, [])


def test_a_repeated_title_is_reported_only_if_it_changes(change, lost):
    old = f"# A\n\n## Fixed\n\n{CLAY}\n## Fixed\n\n{GLAZE}"
    other = old.replace(CLAY, FIRING)
    new = {"a.md": old.replace("# A\n", f"# A\n\n## Fixed\n\n{TOOLS}"), "b.md": other.replace("Fixed", "Clay", 1)}
    change({"a.md": old, "b.md": other}, new)
    assert lost() == ({}, ["The URL /b/#fixed now shows other content. What it showed is at /b/#clay."])


def test_content_that_is_gone_or_only_similar_is_a_warning(change, lost):
    change(
        {"guide.md": GUIDE, "b.md": "# B\n\n## One\n\nA b c.\n"},
        {"guide.md": GUIDE.replace(f"Glaze\n\n{GLAZE}", f"Tools\n\n{TOOLS}")},
    )
    assert lost() == (
        {},
        [
            "The URL /b/ no longer works, and its content was not found elsewhere.",
            "The URL /guide/#glaze no longer works. Its content was not found, but it may now be at /guide/#tools.",
        ],
    )


def test_a_shared_template_is_no_evidence(change, lost):
    def options(*names):
        return "# Options\n\n" + "".join(f"## {name}\n\n{TOOLS}\nDefault: {name}\n\n" for name in names)

    change({"a.md": options("red", "size", "mode", "path")}, {"a.md": options("size", "mode", "path", "timeout")})
    assert lost()[0] == {}


def test_numbered_ids_are_ignored_but_not_titles_with_a_number(change, lost):
    old = f"# A\n\n## Use\n\n{CLAY}\n## Use\n\n{GLAZE}\n## Use 1\n\n{FIRING}"
    change({"a.md": old}, {"a.md": f"# A\n\n## Use\n\n{CLAY}\n## Dip\n\n{GLAZE}\n## Bake\n\n{FIRING}"})
    assert lost() == ({"/a/#use-1": ["/a/#bake"]}, [])


def test_a_url_that_shows_other_content_is_a_warning(change, lost):
    change({"guide.md": GUIDE}, {"guide.md": GUIDE.replace("## Glaze", f"## Glaze\n\n{TOOLS}\n## Coat")})
    assert lost() == ({}, ["The URL /guide/#glaze now shows other content. What it showed is at /guide/#coat."])


def test_a_page_whose_path_another_page_took(change, lost):
    change({"guide.md": GUIDE}, {"guide.md": f"# Guide\n\n{TOOLS}", "b.md": GUIDE})
    assert lost() == (
        {"/guide/#glaze": ["/b/#glaze"], "/guide/#firing": ["/b/#firing"]},
        ["The URL /guide/ now shows other content. What it showed is at /b/."],
    )


@pytest.mark.parametrize(
    ("config", "new_config", "new", "expected"),
    [
        ("", "docs_dir: src", {"/src/guide.md": GUIDE, "/src/index.md": "# Home\n"}, {}),
        ("", "use_directory_urls: false", {"guide.md": GUIDE}, {"/guide/": ["/guide.html"]}),
        ("use_directory_urls: false", "", {"guide.md": GUIDE}, {"/guide.html": ["/guide/"]}),
        ("draft_docs: guide.md", "", {"b.md": GUIDE}, {}),
        ("", "draft_docs: guide.md", {"guide.md": GUIDE, "b.md": GUIDE}, {"/guide/": ["/b/"]}),
        ("", redirects("guide.md: b.md"), {"b.md": GUIDE}, {}),
        (redirects("a.md: guide.md, dead.md: no.md"), "", {"guide.md": GUIDE}, {"/a/": ["/guide/"]}),
        (redirects("a.md: 'https://example.org/'"), "", {"guide.md": GUIDE}, {"/a/": ["https://example.org/"]}),
        (
            "plugins: [{mdsel: {anchor_redirects: {'index.md#x': 'guide.md#glaze'}}}]",
            "",
            {"guide.md": GUIDE},
            {"/#x": ["/guide/#glaze"]},
        ),
        (
            "site_url: https://a.github.io",
            None,
            {"b.md": GUIDE},
            {"https://a.github.io/guide/": ["https://a.github.io/b/"]},
        ),
    ],
)
def test_urls_are_compared_and_not_files(change, lost, config, new_config, new, expected):
    change({"guide.md": GUIDE}, new, config, new_config)
    assert lost() == (expected, [])


def test_dropping_a_kept_anchor_loses_its_url(change, lost):
    change({"guide.md": ANCHORED}, {"guide.md": GUIDE.replace("Glaze", "Coat")})
    assert lost() == ({"/guide/#glaze": ["/guide/#coat"]}, [])


def test_a_post_has_anchors_but_no_known_url(change, lost):
    posts = {"blog/posts/a.md": POST.replace("Glaze", "Coat"), "blog/posts/b.md": "---\ndate: 2024-01-03\n---\n# C\n"}
    change({"blog/posts/a.md": POST, "blog/posts/b.md": "---\ndate: 2024-01-03\n---\n# B\n"}, posts, BLOG)
    errors, [warning] = lost()
    assert errors == {"docs/blog/posts/a.md#glaze": ["docs/blog/posts/a.md#coat"]}
    assert "docs/blog/posts/b.md was not verified, because only the blog plugin knows its URL" in warning


def test_ids_that_a_build_makes_are_not_verified(change, lost):
    old = {"a.md": "# A\n\n## Kiln {#pots.Kiln}\n\nHot.\n", "b.md": "# B\n\n::: pots.Wheel\n"}
    change(
        old,
        {"a.md": "# A\n\n::: pots.Kiln\n", "b.md": "# B\n"},
        "markdown_extensions: [attr_list]\nplugins: [mkdocstrings]",
    )
    errors, warnings = lost()
    assert not errors and "/a/#pots.Kiln was not verified" in warnings[0] and "`::: pots.Wheel`" in warnings[1]


def test_a_plugin_that_could_always_add_a_url_does_not_hide_a_move(change, lost):
    change({"guide.md": GUIDE}, {"b.md": GUIDE}, "plugins: [gen-files]")
    assert lost() == ({"/guide/": ["/b/"]}, [])


def test_pages_that_cannot_be_read(change, mdsel):
    change({"guide.md": GUIDE, "b.md": b"# \xff\n"}, {"guide.md": b"# \xff\n", "b.md": "# B\n"})
    ran = mdsel("check", "--since", "HEAD")
    assert ran.codes == ["NOT_UTF8"]
    old, new = ran.json["warnings"]
    assert old.startswith("HEAD:docs/b.md") and "was not verified, because guide.md cannot be read" in new


def test_github_cannot_redirect_a_file(change, lost):
    tools = f"# Tools\n\n{TOOLS}"
    change({"/README.md": GUIDE, "/A.md": tools}, {"/README.md": GUIDE.replace("Glaze", "Coat"), "/B.md": tools})
    assert lost("--github") == (
        {"README.md#glaze": ["README.md#coat"]},
        ["The URL A.md no longer works. Its content is now at B.md, but GitHub cannot redirect it."],
    )


@pytest.mark.parametrize(
    ("old", "new", "errors", "warning"),
    [
        (
            {"a.md": "# App\n\nIt packs the project."},
            {"b.md": "# Binary\n\nIt packs the project."},
            {"/a/": ["/b/"]},
            "",
        ),
        ({"a.md": "# Cats\n\nComing soon."}, {"b.md": "# Dogs\n\nComing soon."}, {}, "was not found elsewhere"),
        ({"a.md": ""}, {"b.md": ""}, {}, "was not found elsewhere"),
        ({"old/a.md": "# Alpha\n\nTODO"}, {"new/a.md": "# Beta\n\nDone."}, {}, "it may now be at /new/a/"),
        (
            {"a.md": "# A\n\n## Pic\n\n![](p.png)"},
            {"a.md": "# A", "b.md": "# Pic\n\n![](p.png)"},
            {"/a/#pic": ["/b/#pic"]},
            "",
        ),
        (
            {"a.md": f"# Django\n\n## Django 4.2\n\n{GLAZE}"},
            {"a.md": f"# Django\n\n## Upgrading\n\n{GLAZE}"},
            {"/a/#django-42": ["/a/#upgrading"]},
            "",
        ),
        (
            {"a.md": f"# A\n\n## Use\n\n{GLAZE}\n## Use\n\n{FIRING}"},
            {"a.md": f"# A\n\n## Use\n\n{FIRING}", "b.md": f"# B\n\n## Use\n\n{GLAZE}"},
            {},
            "/a/#use now shows other content. What it showed is at /b/#use.",
        ),
        (
            {"a.md": f"# A\n\nIntro.\n\n## Glaze\n\n{GLAZE}"},
            {"a.md": "# A\n\nIntro.", "b.md": f"# Glaze\n\n{GLAZE}"},
            {"/a/#glaze": ["/b/#glaze"]},
            "",
        ),
    ],
)
def test_short_and_similar_content(change, lost, old, new, errors, warning):
    change(old, new)
    found, warnings = lost()
    assert {url: places for url, places in found.items() if url != "/a/#app"} == errors
    assert [warning in text for text in warnings] == [True] * bool(warning), warnings


def test_the_urls_of_an_untranslated_page_in_other_languages_get_a_warning(change, lost):
    languages = "[{locale: en, name: E, default: true}, {locale: fr, name: F}]"
    change({"a.md": GUIDE}, {"b.md": GUIDE}, f"plugins: [i18n: {{languages: {languages}}}]")
    assert lost()[1] == ["These URLs of untranslated pages are lost, and cannot be kept by mdsel: /fr/a/."]
