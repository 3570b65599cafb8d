import markdown
import pytest

from mdsel_ext import load

PAGE = "# A\n\n## One\n\n```toml sample\n# x = 1\n```\n\n## Two\n\nKept.\n\n```toml sample\ny = 2\n```\n"
HOOK = "def on_page_markdown(markdown, **_):\n    return markdown.replace('toml sample', 'toml')\n"
EXTENSION_HOOK = (
    "from rewriter import Rewriter\n\ndef on_config(config):\n    config.markdown_extensions.append(Rewriter())"
)
FENCE_EXTENSIONS = pytest.mark.parametrize("extension", ["pymdownx.superfences", "fenced_code"])


def page_of(write, config, text=PAGE, extension="pymdownx.superfences", **files):
    write({"mkdocs.yml": f"site_name: s\nmarkdown_extensions: [{extension}]\n{config}", "docs/a.md": text, **files})
    return load()["a"]


def code_of(page):
    return [(node.lang, node.text) for node in page.select("block:code")]


@FENCE_EXTENSIONS
@pytest.mark.parametrize(
    "files", [{"h.py": HOOK}, {"h.py": EXTENSION_HOOK, "rewriter.py": "OPTION = ' sample'\nclass Rewriter: ..."}]
)
def test_a_fence_that_a_hook_may_rewrite_is_code(write, extension, files):
    page = page_of(write, "hooks: [h.py]", extension=extension, **files)
    assert code_of(page) == [("toml", "# x = 1"), ("toml", "y = 2")] and not page.warnings
    assert [node.title for node in page.select("heading")] == ["A", "One", "Two"]
    assert page.select_one("block:code").markdown == "```toml sample\n# x = 1\n```"
    assert "<pre" in page.excerpt("block:code[1]", format="html").content


@pytest.mark.parametrize("config", ["plugins: [unknown]", "hooks: [h.py]"])
def test_a_fence_is_a_stated_guess_if_no_hook_mentions_its_option(write, config):
    page = page_of(write, config, **{"h.py": "def on_page_markdown(markdown, **_): ..."})
    (warning,) = page.warnings
    assert len(code_of(page)) == 2 and warning.startswith("a.md:5: the line ```toml sample") and "guess" in warning


@FENCE_EXTENSIONS
@pytest.mark.parametrize("config", ["", "plugins: [search]", "hooks: [h.py]"])
def test_elsewhere_the_renderer_decides_and_there_is_a_warning(write, extension, config):
    hook = "# This could use on_page_markdown.\ndef on_post_build(config): ..."
    page = page_of(write, config, extension=extension, **{"h.py": hook})
    assert len(code_of(page)) == markdown.markdown(PAGE, extensions=[extension]).count("<pre") == 1
    (warning,) = page.warnings
    assert warning.startswith("a.md:5: the line ```toml sample did not parse as a code fence")


def test_a_change_to_the_hook_is_noticed_by_the_cache(write):
    assert len(code_of(page_of(write, "hooks: [h.py]", **{"h.py": "x = 1"}))) == 1
    write({"h.py": HOOK})
    assert len(code_of(load()["a"])) == 2


def test_only_lines_that_open_a_fence_are_reread(write):
    text = "```a``` is inline.\n\n````\n```toml sample\n````\n\n- Item\n\n    ```toml sample\n    z\n    ```\n"
    page = page_of(write, "hooks: [h.py]", text, **{"h.py": HOOK})
    assert code_of(page) == [(None, "```toml sample"), ("toml", "z")] and not page.warnings
    assert "toml sample" in page.excerpt("block:code[0]", format="html").content


def test_an_export_renders_such_a_fence(write, mdsel):
    page_of(write, "hooks: [h.py]", **{"h.py": HOOK})
    mdsel("export", "--out", "out")
    assert "<pre" in load("out/mdsel.json").excerpt("a::#two/block:code", format="html").content


@pytest.mark.parametrize(
    ("text", "warns"), [("Text\n\n```py\nx = 1\n", True), ("<!--\n```py\n-->", False), ("~~~a~~~ b", False)]
)
def test_an_unclosed_fence_gets_a_warning_unless_it_is_not_markdown(write, text, warns):
    assert bool(page_of(write, "", text).warnings) == warns
