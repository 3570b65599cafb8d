"""`mdsel build` with the real hosts."""

from pathlib import Path

import pytest

import mdsel_ext

pytestmark = pytest.mark.host
FILES = {
    "mkdocs.yml": "site_name: s\ntheme: material\nmarkdown_extensions: [mdx_include, pymdownx.superfences]",
    "part.py": "print(1)",
    "docs/g/a.md": "# A\n\n```py\n{!part.py!}\n```",
    "docs/staff.md": "---\nmdsel: false\n---\n# Staff",
}


def files_in(folder):
    return {
        str(path): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file() and ".cache" not in path.parts
    }


@pytest.mark.parametrize("host", ["mkdocs", "properdocs", "zensical"])
def test_each_host_writes_a_snapshot_and_changes_no_file(write, shell, host):
    write(FILES)
    before = files_in(".")
    ran = shell(f"mdsel build --host {host} --out ../o")
    assert ran.data["snapshot"] == "../o/mdsel.json" and "g/a/index.md" in ran.data["files"] and "Build" in ran.err
    site = mdsel_ext.load("../o/mdsel.json")
    assert site.select_one("g/a::block:code").text == "print(1)" and list(site) == ["g/a"]
    assert files_in(".") == before


def test_a_failed_build_leaves_the_previous_site_intact(write, shell):
    write(
        {
            **FILES,
            "mkdocs.yml": FILES["mkdocs.yml"] + "\nhooks: [h.py]",
            "h.py": "",
            "site/old.html": "",
            "site/.git": "",
        }
    )
    assert shell("mdsel build").status == 0
    before = files_in("site")
    assert (
        "site/old.html" not in before and "site/.git" in before and b"data-mdsel" not in before["site/g/a/index.html"]
    )
    write(
        {"h.py": "from mkdocs.exceptions import PluginError\ndef on_env(*_, **__):\n    raise PluginError('no clay')"}
    )
    ran = shell("mdsel build")
    assert ran.codes == ["BUILD_FAILED"] and "no clay" in ran.out and files_in("site") == before


def test_a_missing_plugin_is_named_with_its_remedy(write, shell):
    write({**FILES, "mkdocs.yml": "site_name: s\nplugins: [no-such-kiln]"})
    message = shell("mdsel build").json["errors"][0]["message"]
    assert "no-such-kiln" in message and "install its package" in message


def test_a_disabled_plugin_publishes_nothing_but_its_exclude_option_still_applies(built, shell):
    site = built("plugins: [{mdsel: {enabled: false, exclude: [b.md]}}]", {"docs/a.md": "# A", "docs/b.md": "# B"})
    assert "mdsel.json" not in site and "data-mdsel" not in site["a/index.html"]
    assert shell("mdsel build >/dev/null && mdsel index site/mdsel.json").data["summary"]["total_documents"] == 1


@pytest.mark.parametrize("site_dir", [".", "docs/g"])
def test_the_sources_are_never_replaced(write, mdsel, site_dir):
    write({**FILES, "mkdocs.yml": f"site_name: s\nsite_dir: {site_dir}"})
    assert mdsel("build").status == 2 and Path("docs/g/a.md").exists()


def test_blocks_that_only_the_site_s_code_can_make_have_their_html_and_tree(write, shell):
    extension = (
        "from pymdownx.blocks import BlocksExtension\nfrom pymdownx.blocks.block import Block\n"
        "from xml.etree.ElementTree import SubElement\n"
        "class Since(Block):\n    NAME = 'since'\n"
        "    def on_create(self, parent):\n        return SubElement(parent, 'div', {'class': 'since'})\n"
        "class E(BlocksExtension):\n    def extendMarkdownBlocks(self, md, blocks):\n        blocks.register(Since, {})"
    )
    config = (
        "site_name: s\nmarkdown_extensions: ['since:E']\nplugins: [{mkdocstrings: {handlers: {python: {paths: [.]}}}}]"
    )
    pages = {"docs/a.md": "# A\n\n/// since\nNew. <!-- secret -->\n///", "docs/api.md": "# API\n\n::: kiln"}
    write({"mkdocs.yml": config, "since.py": extension, "kiln.py": 'def fire():\n    """Hot."""', **pages})
    assert shell("PYTHONPATH=. mdsel build --out ../o").status == 0
    site = mdsel_ext.load("../o/mdsel.json")
    html = site.select_one("a::block:html").excerpt(format="html").content
    assert html.startswith('<div class="since">') and "New." in html and "secret" not in html
    assert "<p>Hot.</p>" in site.select_one("api::#kiln.fire").excerpt(format="html").content
    assert [element.tag for element in mdsel_ext.select_elements(site["a"].tree, "block:html")] == ["div"]
    assert "Hot." in "".join(site["api"].tree.itertext())


def test_a_failure_under_zensical_is_one_line(write, shell):
    write({"zensical.toml": '[project]\nsite_name = "Z"\n[project.markdown_extensions.nope]\n', "docs/index.md": "# A"})
    message = shell("mdsel build").json["errors"][0]["message"]
    assert "No module named 'nope'. Correct the name" in message and "\n" not in message
