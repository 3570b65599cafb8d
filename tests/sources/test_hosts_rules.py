"""Sources are read by their host's rules, and say what only a build would give."""

import pytest


@pytest.mark.parametrize(
    ("name", "config", "options"),
    [
        ("zensical.yml", "site_name: s", []),
        ("zensical.toml", '[project]\nnav = [{\n  Home = "a.md",\n}]', []),
        ("mkdocs.yml", "site_name: s", ["--host", "zensical"]),
        ("mkdocs.yml", "markdown_extensions: [admonition, zensical.extensions.preview]", []),
    ],
)
def test_zensical_s_rules(write, mdsel, name, config, options):
    write({name: config, "docs/a.md": "Warning: hot\n\n!!! note\n\n    ```\n    x\n    ```"})
    ran = mdsel("select", "a::block", *options)
    assert [match["type"] for match in ran.data["matches"]] == ["block:paragraph", "block:admonition", "block:code"]
    assert "warnings" not in ran.json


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
def test_only_a_result_with_a_directive_names_the_build(write, mdsel, config, directive):
    write(
        {"mkdocs.yml": config, "docs/a.md": f"# A\n\n{directive}", "docs/b.md": "# B\n\n`{{ a }}`\n\n```\n::: b\n```"}
    )
    for command in (["select", "a::#a"], ["read", "a::#a"], ["index"], ["search", "A"]):
        assert mdsel(*command).json["warnings"][-1].startswith("a.md:")
    assert "mdsel build" in mdsel("chunks").err and "warnings" not in mdsel("select", "b::#b").json


def test_trust_includes_from_the_config_s_folder_and_skips_what_needs_its_host(write, mdsel):
    config = "markdown_extensions: [mdx_include, {material.extensions.preview: {targets: {include: ['*']}}}]"
    write({"p/mkdocs.yml": config, "p/part.txt": "included", "p/docs/a.md": "{!part.txt!}"})
    assert mdsel("select", "a.md", "p", "--trust", "-f", "text") == (0, "included\n", "")


def test_a_harmless_extension_needs_no_trust(write, mdsel):
    write({"mkdocs.yml": "markdown_extensions: [mdx_truly_sane_lists]", "docs/a.md": "- a\n  - b"})
    assert mdsel("select", "a::block:list[1]", "-f", "text") == (0, "b\n", "")


def test_a_site_s_own_module_of_a_harmless_name_does(write, mdsel, monkeypatch):
    monkeypatch.syspath_prepend(
        write({"mkdocs.yml": "markdown_extensions: [mdx_math]", "mdx_math.py": "1/0", "docs/a.md": "a"})
    )
    assert "could run code or read files. Pass --trust" in mdsel("index").json["warnings"][0]


def test_trust_is_not_advised_for_what_is_not_installed(write, mdsel):
    write({"mkdocs.yml": "markdown_extensions: [no_such_kiln]", "docs/a.md": "a", "docs/b.md": "b"})
    assert mdsel("index").json["warnings"] == [
        "mkdocs.yml: the extension no_such_kiln was skipped, because it is not installed. "
        "Install it in the same environment as mdsel."
    ]
