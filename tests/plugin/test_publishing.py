"""Real builds with real plugins: what is published is what the site shows."""

import re
from pathlib import Path

import pytest

PRIVATE = "---\nmdsel: false\n---\n# Private"
HIDING_HOOK = """import re
def on_{event}(html, page, **_):
    return re.sub(r"(?s)<p[^>]*>secret.*?</p>", "", html)
"""


def files_with(site, word):
    return sorted(name for name, text in site.items() if word in text and name != "log")


def test_a_page_with_a_password_is_not_published_embedded_or_summarised(built):
    files = {
        "docs/quiz.md": "---\npassword: made-up-for-a-test-9921\n---\n# Quiz\n\nmarmalade",
        "docs/index.md": '# Home\n\n--mdsel-- "quiz.md#quiz"',
        "theme/main.html": '{% extends "base.html" %}{% block footer %}{{ mdsel_abstract() }}{% endblock %}',
    }
    config = "theme: {name: mkdocs, custom_dir: theme}\nplugins: [encryptcontent, {mdsel: {inspector: true}}]"
    site = built(config, files, "")
    assert files_with(site, "marmalade") == [] and "quiz" not in site["llms.txt"] and "quiz/index.md" not in site
    assert "quiz.md is not published" in site["log"] and "index.md:3: quiz.md has a password" in site["log"]


@pytest.mark.parametrize("event", ["page_content", "post_page"])
def test_what_a_hook_hides_is_in_no_file(built, event):
    files = {
        "h.py": HIDING_HOOK.format(event=event).replace("html)", 'html) if page.title == "Z" else html'),
        "docs/index.md": '# Home\n\n--mdsel-- "z.md#z"\n\n<!-- secret -->\n\n[x]: /secret',
        "docs/z.md": "# Z\n\nopen\n\nsecret plan",
    }
    site = built("hooks: [h.py]\nplugins: [{mdsel: {inspector: true}}]", files, "")
    assert files_with(site, "secret plan") == [] and files_with(site, "secret") == ["index.html"]
    assert site["z/index.md"] == "# Z\n\nopen\n" and "open" in site["index.md"]
    assert ("removed from the HTML" in site["log"]) is (event == "post_page")


def test_a_hook_still_finds_the_author_s_tag(built):
    hook = """import re\ndef on_page_content(html, **_):\n    return re.sub('<div class="staff".*?</div>', "", html)"""
    files = {"h.py": hook, "docs/index.md": '# Home\n\nopen\n\n<div class="staff">marmalade</div>'}
    assert files_with(built("hooks: [h.py]\nplugins: [mdsel]", files), "marmalade") == []


def test_an_embedded_api_reference_has_the_links_that_its_own_page_has(built):
    files = {
        "boat.py": (
            'class Oar:\n    """Wood."""\n'
            'def row(oar: Oar, n: int):\n    """Row.\n\n    Args:\n        oar: It.\n        n: Times.\n    """'
        ),
        "docs/api.md": "::: boat",
        "docs/index.md": '# Home\n\n--mdsel-- "api.md#boat.row"',
    }
    site = built("theme: material\nplugins: [mdsel, {mkdocstrings: {handlers: {python: {paths: [.]}}}}]", files)
    assert "| [`Oar`](api/index.md#boat.Oar) |" in site["index.md"] and "| `n` | `int` |" in site["index.md"]


def test_references_that_are_resolved_late_become_links(built):
    files = {
        "boat.py": (
            'class Oar:\n    """Wood."""\n'
            'def row(oar: Oar | None):\n    """Row.\n\n    Args:\n        oar: See [home][].\n    """'
        ),
        "docs/api.md": "::: boat",
        "docs/index.md": "# Home\n\n[`it`][boat.row] and [`it`][boat.Oar], but `a[0][1]` and [b][c d].",
    }
    site = built(
        "theme: material\nplugins: [mdsel, autorefs, {mkdocstrings: {handlers: {python: {paths: [.]}}}}]", files, ""
    )
    assert site["index.md"].endswith(
        "[`it`](api/index.md#boat.row) and [`it`](api/index.md#boat.Oar), but `a[0][1]` and [b][c d].\n"
    )
    assert "| `oar` | [`Oar`](#boat.Oar) \\| None | See [home](../index.md#home). |" in site["api/index.md"]
    assert "Source code" in site["api/index.html"] and files_with(site, "Source code in") == ["api/index.html"]


@pytest.mark.parametrize("hooks", ["", "hooks: [hook.py]"], ids=["unchanged", "changed by a hook"])
def test_a_directive_without_a_heading_or_a_docstring_is_not_published_as_written(built, hooks):
    directive = "::: boat.row\n    options: {{show_root_toc_entry: false, show_source: {}}}"
    files = {
        "boat.py": "def row(n):\n    return n + 1",
        "hook.py": "def on_page_content(html, **_):\n    return html + '<!-- built -->'",
        "docs/index.md": f"# Home\n\nIt runs this:\n\n{directive.format('true')}\n\nEnd.",
        "docs/empty.md": f"# Empty\n\nStart.\n\n{directive.format('false')}\n\nEnd.",
    }
    handlers = "{python: {paths: [.], options: {show_if_no_docstring: true}}}"
    site = built(f"{hooks}\ntheme: material\nplugins: [mdsel, {{mkdocstrings: {{handlers: {handlers}}}}}]", files)
    listing = "**Source code in `boat.py`**\n\n```\ndef row(n):\n    return n + 1\n```"
    assert site["index.md"] == f"# Home\n\nIt runs this:\n\n{listing}\n\nEnd.\n"
    assert site["empty/index.md"] == "# Empty\n\nStart.\n\nEnd.\n"
    assert files_with(site, "::: boat") == []


def test_a_fence_runs_once_and_what_it_printed_is_published_and_embedded(built, write):
    fence = '```python exec="yes" source="{}"\nopen("runs", "a").write("x")\nprint("**Total**", 6 * 7)\n```'
    files = {
        "docs/index.md": f'# Home\n\n{fence.format("above")}\n\n--mdsel-- "z.md#z/block:code"',
        "docs/z.md": "# Z\n\n" + fence.replace(' source="{}"', "").replace("Total", "Sum"),
    }
    site = built("markdown_extensions: [pymdownx.superfences]\nplugins: [markdown-exec, mdsel]", files)
    assert site["z/index.md"] == "# Z\n\n**Sum** 42\n" and (write({}) / "runs").read_text() == "xx"
    assert (
        site["index.md"].endswith("```\n\n**Total** 42\n\n**Sum** 42\n")
        and '```python\nopen("runs"' in site["index.md"]
        and "6 * 7" in site["index.md"]
        and "exec=" not in site["index.md"]
    )


def test_a_tag_index_is_a_list_of_links(built):
    files = {"docs/index.md": "---\ntags: [clay]\n---\n# Home", "docs/tags.md": "# Tags\n\n<!-- material/tags -->"}
    site = built("theme: material\nmarkdown_extensions: [attr_list]\nplugins: [tags, mdsel]", files)
    assert site["tags/index.md"] == "# Tags\n\n## clay {#tag:clay}\n\n- [Home](../index.md)\n"


@pytest.mark.parametrize("use", ["plugins: [mdsel]", "markdown_extensions: [mdsel]"])
def test_a_hook_s_fragment_is_not_a_page(built, use):
    hook = """import markdown
def on_page_content(html, config, **_):
    return html + markdown.markdown("A footer", extensions=config.markdown_extensions)
"""
    site = built(f"hooks: [h.py]\n{use}", {"h.py": hook, "docs/doc.md": "# Real"})
    assert (
        '<h1 data-mdsel="#real"' in site["doc/index.html"].replace(' id="real"', "")
        and "<p>A footer" in site["doc/index.html"]
    )
    assert site.get("doc/index.md", "# Real").startswith("# Real")


def test_a_dirty_build_keeps_what_it_skips_and_removes_what_became_private(built):
    config = "theme: material\nplugins: [meta, macros, section-index, mdsel]\nnav: [{Staff: [s/index.md, s/a.md]}]"
    clean = built(config, {"docs/index.md": "{{ 6 * 7 }}", "docs/s/index.md": "# S", "docs/s/a.md": "# Rota"})
    assert "## Staff\n\n- [Staff](s/index.md)\n- [Rota](s/a/index.md)" in clean["llms.txt"]
    dirty = built(config, {}, "--dirty")
    assert {**dirty, "log": ""}.items() >= {
        name: text for name, text in clean.items() if "llms" in name or "mdsel" in name
    }.items()
    dirty = built(config, {"docs/s/.meta.yml": "mdsel: false"}, "--dirty")
    assert (
        dirty["index.md"] == "# Home\n\n42\n" and "Rota" not in dirty["llms-full.txt"] and "s/a/index.md" not in dirty
    )


def test_a_reference_before_a_parenthesis_is_one_link(built):
    files = {"docs/index.md": "# Home\n\nCall [`fire`][kiln]([`clay`][clay]) or [it][kiln](x).\n\n## Kiln\n\n## Clay"}
    text = built("plugins: [autorefs, mdsel]", files)["index.md"]
    assert "Call [`fire`](#kiln)([`clay`](#clay)) or [it](#kiln)(x).\n" in text


def test_references_stay_links_in_a_reworded_block_and_keep_a_footnote(built):
    page = "# Home\n\n1. Call _Acme_ at [the kiln][kiln].\n2. See [it][^n].\n\n## Kiln\n\n[it]: #kiln\n[^n]: Hot."
    files = {"h.py": "def on_page_content(html, **_):\n    return html.replace('Acme', 'Zeta')", "docs/index.md": page}
    text = built("hooks: [h.py]\nplugins: [autorefs, mdsel]\nmarkdown_extensions: [footnotes]", files)["index.md"]
    assert "1. Call _Zeta_ at [the kiln](#kiln).\n2. See [it][^n].\n" in text


def test_a_table_of_contents_is_a_list_of_links(built):
    page = "# Kiln\n\n!!! note\n    [TOC]\n\n## Load [it]\n\n### Clay\n\n## Fire\n\n`[TOC]`"
    site = built("plugins: [mdsel]\nmarkdown_extensions: [admonition, {toc: {toc_depth: 2}}]", {"docs/a.md": page})
    listed = "    - [Kiln](#kiln)\n        - [Load &#91;it&#93;](#load-it)\n        - [Fire](#fire)"
    assert site["a/index.md"] == page.replace("    [TOC]", listed) + "\n"
    assert "- [Fire](a/index.md#fire)" in site["llms-full.txt"] and site["llms-full.txt"].count("[TOC]") == 1


def test_a_redirected_page_has_a_pointer_to_its_new_markdown(built):
    moved = "{old.md: 'g/new.md#fire', older.md: old.md, away.md: 'https://other.test/(a)', quiet.md: private.md}"
    files = {"docs/g/new.md": "# New\n\n## Fire", "docs/old.md": "# Old\n\nText.", "docs/private.md": PRIVATE}
    site = built(f"plugins: [mdsel, {{redirects: {{redirect_maps: {moved}}}}}]", files, "")
    links = {name: re.findall(r"\]\((.*)\)", site[f"{name}/index.md"]) for name in ("old", "older", "away", "quiet")}
    assert links == {
        "old": ["../g/new/index.md#fire"],
        "older": ["../g/new/index.md#fire"],
        "away": ["https://other.test/%28a%29"],
        "quiet": ["../private/"],
    }
    assert "old" not in site["llms.txt"] and "Text." not in site["llms-full.txt"]


def test_export_into_a_macros_site_publishes_the_links_that_it_shows(built, mdsel):
    page = "# A\n\n1. See [the kiln]({{ base }}/kiln) and ![it]({{ name }}.png).\n2. See [this][r].\n\n[r]: {{base}}/r"
    built("plugins: [macros]\nextra: {base: 'https://x.test', name: p}", {"docs/index.md": page, "docs/p.png": ""})
    assert mdsel("export", "--out", "site").status == 0
    expected = "1. See [the kiln](https://x.test/kiln) and ![it](p.png).\n2. See [this][r].\n"
    assert Path("site/index.md").read_text() == f"# A\n\n{expected}\n[r]: https://x.test/r\n"
    assert not any("{{" in path.read_text() for path in Path("site/mdsel-pages").iterdir())


def test_build_out_works_with_the_copy_button(write, shell):
    root = write({"mkdocs.yml": "site_name: s\nplugins: [{mdsel: {copy_button: true}}]", "docs/index.md": "# Été"})
    assert shell("mdsel build --out ../o").status == 0 and (root / "../o/index.md").read_text() == "# Été\n"


def test_what_a_hook_adds_around_the_content_of_the_finished_page_is_published(built):
    hook = "def on_post_page(html, **_):\n    return html.replace('</article>', '<p>Old version.</p></article>')"
    site = built("theme: material\nhooks: [h.py]\nplugins: [mdsel]", {"h.py": hook, "docs/index.md": "# A\n\n_b_"})
    assert site["index.md"] == "# A\n\n_b_\n\nOld version.\n"
