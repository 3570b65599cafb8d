"""The manual's examples run, and its reference is complete."""

import doctest
import re
import shutil
from pathlib import Path

import pytest
import yaml

import mdsel_ext
from mdsel_ext.cli.arguments import COMMANDS, parser_for
from mdsel_ext.errors import TYPES
from mdsel_ext.extension import MdselExtension
from mdsel_ext.model.block import BLOCK_TYPES
from mdsel_ext.plugin.plugin import MdselConfig

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *(str(path.relative_to(ROOT)) for path in sorted(ROOT.glob("docs/**/*.md")))]


def page(name):
    return mdsel_ext.parse((ROOT / name).read_text("utf-8"), docs_dir=ROOT / "docs")


def examples(lang):
    found = {name: [node.text for node in page(name).select(f"block:code[lang={lang}]")] for name in PAGES}
    return [pytest.param(blocks, id=name) for name, blocks in found.items() if blocks]


@pytest.fixture
def clone(write):
    folder = write({"mkdocs.yml": (ROOT / "mkdocs.yml").read_bytes()})
    shutil.copytree(ROOT / "docs", folder / "docs")


@pytest.mark.parametrize("blocks", examples("console"))
def test_commands_print_what_is_shown(clone, shell, blocks):
    if "| jq" in "".join(blocks) and not shutil.which("jq"):
        pytest.skip("these examples need jq")
    for example in re.split(r"(?m)^\$ ", "\n".join(blocks))[1:]:
        command, _, shown = example.partition("\n")
        ran = shell(command)
        assert (ran.out + ran.err).strip() == shown.strip(), command


@pytest.mark.parametrize("blocks", examples("pycon"))
def test_python_examples(clone, blocks):
    test = doctest.DocTestParser().get_doctest("\n\n".join(blocks), {}, "manual", None, 0)
    result = doctest.DocTestRunner().run(test)
    assert result.attempted and not result.failed


def test_the_first_shell_command_of_the_readme(clone, shell):
    command = page("README.md").select_one("block:code[lang=sh]").text.rpartition(" && ")[2]
    assert shell(command) == (0, "```sh\nuv tool install tides\n```\n", "")


def test_the_table_of_selectors(clone):
    site = mdsel_ext.load()
    for selector, first, count in site.select_one("reference/selectors::block:table[0]").rows[1:]:
        assert (site.select_one(selector).selector, len(site.select(selector))) == (first, int(count))


def test_the_table_of_the_dialect():
    written = re.findall(r"(?m)^\| `(.*?)` \| `(.*)` \| `(.*)` \|$", (ROOT / "docs/dialect.md").read_text("utf-8"))
    assert len(written) == len(page("docs/dialect.md").select_one("#how-the-dialects-differ/block:table").rows) - 1
    for source, *expected in written:
        for github, types in zip((True, False), expected, strict=True):
            nodes = mdsel_ext.parse(source.replace("⏎", "\n"), github=github).walk()
            assert [node.type.partition(":")[2] for node in nodes if node.type != "root"] == types.split(), source


@pytest.mark.parametrize(("link", "status"), [("#a--b", 0), ("#a-b", 1)])
def test_the_commands_for_ci_and_pre_commit(write, shell, link, status):
    guide = page("docs/guides/repositories.md")
    job, hooks = (yaml.safe_load(block.code) for block in guide.select("block:code[lang=yaml]"))
    write({"README.md": f"# A & b\n\n[a]({link})\n"})
    for command in (job["steps"][-1]["run"], hooks["repos"][0]["hooks"][0]["entry"]):
        assert shell(command).status == status


def test_the_paths_in_the_page_on_architecture_exist():
    paths = re.findall(r"`([\w/]+/(?:\w+\.py)?)`", (ROOT / "docs/architecture.md").read_text("utf-8"))
    folders = [ROOT, ROOT / "mdsel_ext", ROOT / "mdsel_ext/editing", ROOT / "mdsel_ext/hosts"]
    missing = {path for path in paths if not any((folder / path).exists() for folder in folders)}
    assert missing == {"operations/NAME.py"}


def public(kind):
    inherited = ("get", "items", "keys", "values")
    return [name for name in dir(kind) if not name.startswith("_") and name not in inherited]


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("reference/input", TYPES),
        ("reference/nodes", [f"block:{type}" for type in BLOCK_TYPES]),
        (
            "reference/python",
            [
                *mdsel_ext.__all__,
                *(n for k in ("Node", "Document", "Collection") for n in public(getattr(mdsel_ext, k))),
            ],
        ),
        (
            "reference/commands",
            {flag for c in COMMANDS for flag in re.findall(r"  (--[a-z-]+)", parser_for(c).format_help())},
        ),
        ("reference/sites", MdselConfig()),
        ("reference/extension", MdselExtension().config),
    ],
)
def test_the_reference_names_everything(name, terms):
    text = (ROOT / f"docs/{name}.md").read_text("utf-8")
    assert [term for term in terms if not re.search(rf"[`\[ ]{re.escape(term)}[`(\] ]", text)] == []


def test_the_manual_builds_and_uses_the_plugin(clone, shell):
    ran = shell("mkdocs build --strict")
    assert ran.status == 0, ran.err
    assert "Tide tables are cached" in Path("site/guides/authors/index.md").read_text("utf-8")
    assert 'og:description" content="mdsel-ext gives every block' in Path("site/index.html").read_text("utf-8")


def test_the_move_from_mkdocs_llmstxt(clone, write, mdsel):
    write({"mkdocs.yml": page("docs/guides/authors.md").select_one("block:code[title=mkdocs.yml]").text})
    assert mdsel("export", "--out", "out").status == 0
    assert (
        Path("out/llms.txt")
        .read_text("utf-8")
        .startswith(
            "# Tides\n\nStart with the example.\n\n## Start\n\n"
            "- [Example page](example/index.md): What a page can hold.\n\n"
            "## Optional\n\n- [Changes](reference/changes/index.md)"
        )
    )


def test_the_recipe_that_runs_code_blocks(write, shell):
    recipe = page("docs/guides/recipes.md").select_one("block:code[title=test_examples.py]").code
    blocks = '```python\nx = 1\n```\n\n```{.python test="skip"}\nbad\n```\n\n```python\n1 / 0\n```'
    write({"test_examples.py": recipe, "mkdocs.yml": "markdown_extensions: [attr_list]", "docs/a.md": blocks})
    ran = shell("PYTEST_ADDOPTS= pytest -q test_examples.py")
    assert "1 failed, 1 passed, 1 skipped" in ran.out and "docs/a.md:10: ZeroDivisionError" in ran.out
