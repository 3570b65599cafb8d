"""Tests of how `mv` and `rename` change a config."""

from pathlib import Path

import pytest

from mdsel_ext import mv, rename

PAGES = {"docs/g/a.md": "# A\n\n## Use", "docs/g/s.css": "", "docs/b.md": "# B"}
REDIRECTS = "plugins:\n  - redirects:\n      redirect_maps:"


def read(name="mkdocs.yml"):
    return Path(name).read_bytes().decode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("nav: [g/a.md#use, g/a/, 'g/a/#use']", "nav: [h/a.md#use, h/a/, 'h/a/#use']"),
        ("site_url: https://example.org/d\nnav: [A: 'https://example.org/d/g/a/', B: /d/g/a/]", None),
        ("nav: [g/a.md: b.md, X: 'https://example.com/g/a/']", "nav: [g/a.md: b.md, X: 'https://example.com/g/a/']"),
        ("\ufeffsite_name: 'a\u2028b'\r\nnav:\r\n  - g/a.md  # \U0001f30a \x85\r\n", None),
        ("extra: {first: &a g/a.md}\nnav: [*a]", None),
        ("extra_css: ['g/s.css?v=1']\ntheme: {logo: g/s.css}", None),
        (f"{REDIRECTS}\n        g/old.md: g/a.md#use", f"{REDIRECTS}\n        g/old.md: h/a.md#use"),
        ("markdown_extensions: [pymdownx.snippets: {base_path: docs/g, auto_append: [s.css]}]", None),
        ("plugins: [mkdocstrings: {handlers: {python: {paths: [g/]}}}]\nextra: {path: g/a.md}", ""),
    ],
)
def test_a_move_rewrites_the_paths_in_a_config_and_nothing_else(write, before, after):
    """`after` is None if every `g` in a path changes, and "" if nothing does."""
    write({"mkdocs.yml": before, **PAGES})
    mv("g", "h")
    everywhere = before.replace("g/a", "h/a").replace("g/s", "h/s").replace("docs/g", "docs/h")
    assert read() == (everywhere if after is None else after or before)


@pytest.mark.parametrize("name", ["a: b #c.md", "[a], 'b'.md", "a\u2028b.md", '"a".md', "*a.md"])
@pytest.mark.host
def test_a_new_name_stays_text_in_the_config(write, built, name):
    write({"mkdocs.yml": "nav: [b.md, A: g/a.md]", **PAGES})
    mv("g/a.md", name)
    site = built(read(), {})
    assert f"{name.removesuffix('.md')}/index.html" in site


def test_a_rename_updates_the_anchors_in_a_config(write):
    config = f"nav: [g/a.md#use, 'g/a/#use', b.md#use]\n{REDIRECTS} {{old.md: g/a.md#use}}"
    write({"mkdocs.yml": config, **PAGES})
    rename("g/a#use", "New")
    assert read() == config.replace("a.md#use", "a.md#new").replace("a/#use", "a/#new")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\n        new.md: b.md  # Gone\n        old.md: b.md\n", "\n        old.md: new.md\n"),
        ("\n        new/index.md: g/a.md\n", " {}\n"),
        (" {old.md: b.md, new.md: b.md}\n", " {old.md: new.md}\n"),
    ],
)
@pytest.mark.host
def test_a_move_drops_the_redirect_that_would_replace_its_page(write, built, before, after):
    write({"mkdocs.yml": REDIRECTS + before, **PAGES})
    assert "was removed" in mv("b.md", "new.md").warnings[0] and read() == REDIRECTS + after
    assert 'id="b"' in built(REDIRECTS + after, {})["new/index.html"]


def test_a_move_drops_such_a_redirect_from_a_toml_config(write):
    header = "[project.plugins.redirects.redirect_maps]\n"
    write({"zensical.toml": f'{header}"new.md" = "b.md"\n"old.md" = \'b.md\'\n', **PAGES})
    mv("b.md", "new.md")
    assert read("zensical.toml") == f"{header}\"old.md\" = 'new.md'\n"
