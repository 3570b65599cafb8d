import os
import sys

import pytest

from mdsel_ext import MdselError, load

NOTE = "# A b\n\n!!! note\n    x\n"


def types(site, namespace="a"):
    return [node.type for node in site[namespace].walk()][1:2]


def test_a_site_is_parsed_with_its_own_extensions_from_any_folder(write, monkeypatch):
    root = write(
        {
            "mkdocs.yml": "docs_dir: src\nmarkdown_extensions: [pymdownx.snippets]",
            "src/sub/a.md": NOTE + '\n--8<-- "p.txt"',
            "p.txt": "part",
        }
    )
    monkeypatch.chdir("/")
    for path in (root, root / "mkdocs.yml", root / "src/sub", root / "src/sub/a.md"):
        assert [node.text for node in load(path)["sub/a"].select("block:paragraph")] == ["!!! note x", "part"]
    assert types(load(root / "src/sub", config=False)) == ["block:admonition"]


def test_inherit_env_anchors_and_empty_values(write, monkeypatch):
    write(
        {
            "base.yml": "site_url:\nnav:\nmarkdown_extensions:\n  admonition:\n  toc: &t {permalink: true}\nextra: *t",
            "properdocs.yml": (
                "\ufeffINHERIT: base.yml\r\nmarkdown_extensions:\r\n"
                "  toc: {separator: !ENV [NOT_SET, SEP, '-'], baselevel: !ENV [LEVEL, 1]}"
            ),
            "docs/a.md": NOTE,
        }
    )
    assert types(load()) == ["block:admonition"] and load().select_one("heading:h1").id == "a-b"
    monkeypatch.setenv("SEP", "_")
    monkeypatch.setenv("LEVEL", "2")
    assert load().select_one("heading:h2").id == "a_b"


def test_the_relative_tag_resolves_from_the_page_or_the_config(write):
    config = "markdown_extensions:\n  - pymdownx.snippets: {base_path: [!relative '', !relative $config_dir/more]}"
    write(
        {
            "mkdocs.yml": config,
            "docs/x/a.md": '--8<-- "p.txt"\n--8<-- "q.txt"',
            "docs/x/p.txt": "near",
            "more/q.txt": "far",
        }
    )
    assert load().select_one("a::block").text == "near far"


def test_a_toml_config_has_default_extensions_nested_names_and_functions(write):
    write({"zensical.toml": '[project]\nsite_name = "s"', "docs/a.md": NOTE})
    assert types(load()) == ["block:admonition"]
    toml = (
        '[project.markdown_extensions.toc.slugify]\nobject = "pymdownx.slugs.slugify"\n'
        'kwds = {case = "none"}\n[project.markdown_extensions.pymdownx.blocks.tab]'
    )
    write({"zensical.toml": toml, "docs/a.md": "# A b\n\n/// tab | T\nx\n///"})
    assert types(load()) == ["block:tab"] and load().select_one("heading").id == "A-b"


@pytest.mark.parametrize(
    ("name", "config", "options"),
    [
        ("zensical.yml", "site_name: s", []),
        ("zensical.toml", '[project]\nnav = [{\n  Home = "a.md",\n}]', []),
        ("mkdocs.yml", "site_name: s", ["--host", "zensical"]),
        ("mkdocs.yml", "markdown_extensions: [admonition, zensical.extensions.preview]", []),
    ],
)
def test_a_zensical_site_is_parsed_by_zensical_s_rules(write, mdsel, name, config, options):
    write({name: config, "docs/a.md": "Warning: hot\n\n!!! note\n\n    ```\n    x\n    ```"})
    ran = mdsel("select", "a::block", *options)
    assert [match["type"] for match in ran.data["matches"]] == ["block:paragraph", "block:admonition", "block:code"]
    assert "warnings" not in ran.json


def test_excluded_hidden_and_template_files_are_not_pages(write):
    pages = ("a", "_b", "_keep", ".hidden/c", "templates/d", "old/e")
    write({"mkdocs.yml": "exclude_docs: |\n  _*.md\n  !_keep.md\n  old/", **{f"docs/{name}.md": "x" for name in pages}})
    assert list(load()) == ["_keep", "a"] and load().select("_b::root") == []


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("a: [", "mkdocs.yml, line 1"),
        ("- list", "mapping"),
        ("strict: !!bool maybe", "cannot be read .'maybe'"),
        ("markdown_extensions: 3", "list or a mapping"),
        ("markdown_extensions: [{toc: yes}]", "options of toc"),
        ("docs_dir: [a]", "docs_dir must be text"),
        ("plugins: [{mdsel: {words: zz}}]", "mkdocs.yml.*words must be"),
        ("docs_dir: gone", "does not exist"),
        ("INHERIT: gone.yml", "does not exist"),
        ("INHERIT: mkdocs.yml", "leads back"),
        ("a: &a [*a]", "contains itself"),
        ("a0: &a0 x\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 10}]\n" for n in range(1, 12)), "limit of 1,000,000"),
        ("docs_dir: ..", "--trust"),
        ("INHERIT: ../base.yml", "--trust"),
    ],
)
def test_a_broken_config_names_the_cause(write, config, cause):
    write({"mkdocs.yml": config, "docs/a.md": "x"})
    with pytest.raises(MdselError, match=cause):
        load()


def test_an_unknown_extension_option_is_one_error_for_all_pages(write):
    write({"mkdocs.yml": "markdown_extensions: [{toc: {colour: red}}]", "docs/a.md": "x", "docs/b.md": "x"})
    assert [error.message for error in load().errors] == [
        "mkdocs.yml: the extension toc cannot be set up (unknown option 'colour'). Check its options. "
        "To read the pages without this config, pass --no-config (config=False in Python)."
    ]


@pytest.mark.parametrize(
    "extension",
    [
        "own_code",
        "'os:mkdir': {path: ran}",
        "'pymdownx.snippets:os'",
        "toc: {slugify: !!python/name:own_code.makeExtension }",
        "toc: {slugify: !!python/object/apply:os.mkdir [ran]}",
        "toc: {slugify: !!python/object/apply:markdown.markdown {args: [x], kwds: {extensions: [own_code]}}}",
        "codehilite: {full: true, cssfile: ran}",
        "pymdownx.b64",
    ],
)
def test_no_code_of_the_config_runs(write, extension):
    write(
        {
            "mkdocs.yml": f"markdown_extensions:\n  - {extension}",
            "docs/a.md": "# A\n\n    x",
            "own_code.py": "open('ran', 'w')",
        }
    )
    site = load()
    assert site.excerpt("a::#a", format="html") and not os.path.exists("ran")
    assert "--trust" in site.warnings[0] and "--trust" in load().warnings[0]


def test_trust_loads_the_site_s_own_code(write, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    config = "markdown_extensions: [{toc: {slugify: !!python/name:trusted_slugs.slug }}, not_installed]"
    write({"mkdocs.yml": config, "docs/a.md": "# A", "trusted_slugs.py": "slug = lambda text, separator: 'own'"})
    site = load(trust=True)
    assert site.select_one("#a").id == "own" and "not installed" in site.warnings[0]
    assert load().select_one("#a").id == "a"


def test_nothing_outside_the_project_is_read_without_trust(write):
    config = "markdown_extensions: [{pymdownx.snippets: {restrict_base_path: false}}]"
    root = write(
        {
            "mkdocs.yml": config,
            "../private.md": "secret",
            "docs/a.md": '--8<-- "../private.md"\n\n--mdsel-- "../../private.md"',
        }
    )
    (root / "docs/link.md").symlink_to("../../private.md")
    site = load()
    assert site.select("block[text*=secret]") == site.select("link::root") == []
    assert sum("--trust" in warning for warning in site.warnings) == 3
    assert len(load(trust=True).select("block[text*=secret]")) == 3


def test_a_config_or_an_icon_that_links_out_of_the_project_needs_trust(write):
    config = """markdown_extensions:
  - pymdownx.emoji:
      emoji_index: !!python/name:material.extensions.emoji.twemoji
      emoji_generator: !!python/name:material.extensions.emoji.to_svg
      options: {custom_icons: [icons]}
"""
    files = {"icons/own.svg": "<svg>own</svg>", "../out/far.svg": "<svg>secret</svg>", "../out.yml": config}
    root = write({"mkdocs.yml": config, "docs/a.md": ":own: :far: :all-far:", **files})
    (root / "icons/far.svg").symlink_to("../../out/far.svg")
    (root / "icons/all").symlink_to("../../out")
    assert load(trust=True).excerpt("block", format="html").content.count("secret") == 2
    site = load()
    assert site.excerpt("block", format="html").content.endswith("<svg>own</svg></span> :far: :all-far:</p>")
    assert sum("--trust" in warning for warning in site.warnings) == 2

    (root / "mkdocs.yml").unlink()
    (root / "mkdocs.yml").symlink_to("../out.yml")
    assert load(trust=True)["a"]
    with pytest.raises(MdselError, match=r"mkdocs\.yml: the target of this symlink is outside"):
        load()


@pytest.mark.parametrize(
    "config",
    [
        "plugins: [markdown-exec]\nmarkdown_extensions: [pymdownx.superfences]",
        "markdown_extensions:\n- pymdownx.superfences:\n"
        "    custom_fences: [{name: python, class: python, validator: !!python/name:markdown_exec.validator }]",
    ],
)
def test_a_fence_that_only_the_site_s_validator_accepts_is_still_code(write, config):
    write({"mkdocs.yml": config, "docs/a.md": '```python exec="yes"\n# comment\n\nprint(1)\n```'})
    assert [node.type for node in load()["a"].walk()] == ["root", "block:code"]
