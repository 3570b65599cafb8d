"""Only the table of plugins knows their names."""

import ast
from pathlib import Path

import pytest

from mdsel_ext import load
from mdsel_ext.site.plugins import PLUGINS

PACKAGE = Path(__file__).parents[2] / "mdsel_ext"
# The tag that `includes.py` reads has the same name as its plugin.
MAY_NAME_PLUGINS = {"site/includes.py", "site/plugins.py", "site/plugin_options.py"}
# Other modules may use these words with their ordinary meaning.
EVERYDAY_WORDS = {
    *("alias", "blog", "coverage", "exclude", "group", "mdsel", "meta", "offline", "optimize", "privacy"),
    *("projects", "redirects", "search", "simple", "social", "tags"),
}


def plugin_names_in(code):
    literals = {node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)}
    return literals & (PLUGINS.keys() - EVERYDAY_WORDS)


def test_the_scan_finds_a_distinctive_name_and_ignores_everyday_words_and_prose():
    code = '"""This is for autorefs."""\nif name in ("mkdocstrings", "search"): pass'
    assert plugin_names_in(code) == {"mkdocstrings"}


def test_no_module_outside_the_table_names_a_plugin():
    modules = {path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
    modules_that_do = {module: names for module, code in modules.items() if (names := plugin_names_in(code))}
    assert modules_that_do.pop("site/plugins.py")
    assert {module: names for module, names in modules_that_do.items() if module not in MAY_NAME_PLUGINS} == {}


@pytest.mark.parametrize("package", ["material", "zensical"])
@pytest.mark.parametrize("name", ["preview", "glightbox", "autorefs", "preview:PreviewExtension"])
def test_an_extension_that_only_decorates_is_skipped_without_a_warning(write, package, name):
    write({"mkdocs.yml": f"markdown_extensions: ['{package}.extensions.{name}']", "docs/a.md": "# A"})
    site = load()
    assert site.select_one("#a").id == "a" and site.warnings == []
