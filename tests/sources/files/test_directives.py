"""A result warns about the lines that only a build would expand."""

import pytest


@pytest.mark.parametrize(
    ("config", "directive"),
    [
        ("plugins: [mkdocstrings]", "::: kiln"),
        ("plugins: [macros]", "It is {{ heat }}."),
        ("plugins: [markdown-exec]", '```python exec="yes"\nprint(1)\n```'),
        ("markdown_extensions: [zensical.extensions.macros]", "{% if a %}b{% endif %}"),
        ("markdown_extensions: [markdown_include.include]", "```\n{!a.py!}\n```"),
    ],
)
def test_only_a_result_with_a_directive_suggests_mdsel_build(write, mdsel, config, directive):
    write(
        {"mkdocs.yml": config, "docs/a.md": f"# A\n\n{directive}", "docs/b.md": "# B\n\n`{{ a }}`\n\n```\n::: b\n```"}
    )
    for command in (["select", "a::#a"], ["read", "a::#a"], ["index"], ["search", "A"]):
        assert mdsel(*command).json["warnings"][-1].startswith("a.md:")
    assert "mdsel build" in mdsel("chunks").err and "warnings" not in mdsel("select", "b::#b").json


def test_a_directive_in_a_heading_is_found(write, mdsel):
    write({"mkdocs.yml": "plugins: [mkdocstrings]", "docs/a.md": "# ::: package"})
    assert "mdsel build" in mdsel("select", "a.md").json["warnings"][0]


def test_a_miss_on_a_page_with_a_directive_says_that_a_build_adds_content(write, mdsel):
    write({"mkdocs.yml": "plugins: [mkdocstrings]", "docs/api.md": "# API\n\n::: kiln\n", "docs/b.md": "# B"})
    for selector, has_hint in (("api::#kiln.fire", True), ("#kiln.fire", True), ("b::#kiln.fire", False)):
        message = mdsel("select", selector).json["errors"][0]["message"]
        assert ("directive at api.md:3" in message and "`mdsel build`" in message) == has_hint
