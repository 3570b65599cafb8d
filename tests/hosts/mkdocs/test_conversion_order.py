"""In a real build, an embed gets its source page as the plugins have processed it."""

from pathlib import Path

import pytest

from mdsel_ext import parse

COUNTING_HOOK = """
def on_page_markdown(markdown, page, **_):
    print("markdown", page.file.name, file=open("events", "a"))
    return markdown.replace("@embed@", '--mdsel-- "z.md#own/block"')
def on_page_content(html, page, **_):
    print("content", page.file.name, file=open("events", "a"))
"""
TEMPLATE = (
    "# Own\n\n{name} is {{{{ 6 * 7 }}}}.\n\n{{% if false %}}\nsecret\n{{% endif %}}\n\n"
    "# Other\n\n[](){{#at-{name}}}\n\n{embed}"
)


@pytest.mark.parametrize(
    ("in_a", "in_z"),
    [
        ('--mdsel-- "z.md#own/block"', ""),
        ("", '--mdsel-- "a.md#own/block"'),
        ('--mdsel-- "z.md#own/block"', '--mdsel-- "a.md#own/block"'),
        ("@embed@", ""),
    ],
)
def test_in_any_order_each_plugin_sees_each_page_once(built, in_a, in_z):
    pages = {f"docs/{name}.md": TEMPLATE.format(name=name, embed=embed) for name, embed in (("a", in_a), ("z", in_z))}
    plugins = "[autorefs, {macros: {j2_comment_start_string: '<#'}}, mdsel]"
    config = f"hooks: [h.py]\nmarkdown_extensions: [attr_list]\nplugins: {plugins}"
    site = built(config, {"h.py": COUNTING_HOOK, "docs/m.md": "[1][at-a] [2][at-z]", **pages})
    assert ("z is 42." in site["a/index.html"], "a is 42." in site["z/index.html"]) == (bool(in_a), bool(in_z))
    assert not any("secret" in text for text in site.values())
    assert sorted(Path("events").read_text().splitlines()) == [
        f"{e} {n}" for e in ("content", "markdown") for n in "amz"
    ]
    assert site["m/index.md"].endswith("[1](../a/index.md#at-a) [2](../z/index.md#at-z)\n")


def test_a_generated_page_can_be_embedded(built):
    hook = """from mkdocs.structure.files import File
def on_files(files, config):
    files.append(File.generated(config, "made.md", content="# Made\\n\\nBy a hook."))
"""
    assert (
        "By a hook."
        in built("hooks: [h.py]\nplugins: [mdsel]", {"h.py": hook, "docs/index.md": '--mdsel-- "made.md#made/block"'})[
            "index.html"
        ]
    )


def test_a_pin_from_the_sources_still_matches_after_a_plugin_rewrites_its_block(built):
    source = "# Z\n\n{% if false %}\n\ngone\n\n{% endif %}\n\nIt is {{ 6 * 7 }}.\n\nEnd."
    node = parse(source, "z").select_one("block[text*=It is]")
    site = built(
        "plugins: [macros, mdsel]",
        {"docs/z.md": source, "docs/index.md": f'--mdsel-- "{node.selector}?pin={node.pin}"'},
    )
    assert site["index.md"] == "# Home\n\nIt is 42.\n"


@pytest.mark.parametrize(
    ("config", "source"),
    [
        ("plugins: [macros]\nmarkdown_extensions: [mdsel]", "z.md"),
        ("plugins: [macros, mdsel]\nexclude_docs: _*", "_z.md"),
    ],
)
def test_a_template_that_the_build_does_not_evaluate_is_not_copied(built, config, source):
    files = {
        f"docs/{source}": "{% if false %}\n\n# Z\n\nsecret\n\n# E\n\n{% endif %}",
        "docs/index.md": f'--mdsel-- "{source}#z"',
    }
    site = built(config, files, status=1)
    assert "secret" not in site["index.html"] and f"index.md:1: {source} may be a template for macros" in site["log"]


def test_under_zensical_a_template_is_not_copied(write, shell):
    config = '[project]\nsite_name = "s"\n[project.plugins.macros]\n[project.markdown_extensions.mdsel]'
    write(
        {
            "zensical.toml": config,
            "docs/z.md": "# Z\n\n{% if false %}secret{% endif %}",
            "docs/index.md": '--mdsel-- "z.md#z"',
        }
    )
    ran = shell("zensical build")
    assert "may be a template" in ran.out + ran.err and "secret" not in Path("site/index.html").read_text()


def test_the_relative_tag_is_the_source_page_s_folder_even_if_it_is_not_built(built):
    config = (
        "plugins: [mdsel]\nexclude_docs: _*\nmarkdown_extensions:\n  - pymdownx.snippets:\n      base_path: !relative"
    )
    files = {
        "docs/index.md": '--mdsel-- "g/_b.md"',
        "docs/g/_b.md": '--8<-- "v.txt"',
        "docs/g/v.txt": "near",
        "docs/v.txt": "far",
    }
    assert built(config, files)["index.md"] == "# Home\n\nnear\n"


def test_the_readme_s_links_and_images_work(built):
    readme = (
        '# Kiln\n\n<img src="docs/chart.png"> ![logo](art/logo.svg) <!-- note -->\n\n'
        "[Fire](#fire), [glazes](docs/g/glazes.md#dip), [docs](docs/), [licence](LICENSE).\n\n## Fire\n\n"
        "[a](#clay--sand), [b](README.md#wheel), [c](#öfen)\n\n## Clay & sand\n\n## Wheel\n\n## Öfen"
    )
    files = {
        "README.md": readme,
        "art/logo.svg": "<svg/>",
        "docs/chart.png": "",
        "docs/g/glazes.md": "# Dip",
        "docs/index.md": "# Home",
    }
    site = built(
        "repo_url: https://example.org/kiln\nplugins: [mdsel]",
        {**files, "docs/g/about.md": '--mdsel-- "../../README.md"'},
    )
    for link in (
        "../../chart.png",
        "../../assets/mdsel/project/art/logo.svg",
        "#fire",
        "#clay-sand",
        "#wheel",
        "#ofen",
        "../glazes/#dip",
        "../../",
        "https://example.org/kiln/blob/HEAD/LICENSE",
    ):
        assert f'="{link}"' in site["g/about/index.html"]
    assert Path("site/assets/mdsel/project/art/logo.svg").is_file() and "note" not in site["g/about/index.html"]
