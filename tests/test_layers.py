import ast
import re
from collections import Counter
from pathlib import Path

import pytest

import mdsel_ext

PACKAGE = Path(__file__).parents[1] / "mdsel_ext"
# The order of the table in docs/architecture.md. A module may import only from its own layer and from earlier ones.
LAYERS = [
    *(
        "_version",
        "passwords",
        "errors",
        "limits",
        "cancellation",
        "background",
        "text",
        "files",
        "disk",
        "dependencies",
        "site",
        "model",
        "dialects",
    ),
    *(
        "parts",
        "selectors",
        "excerpts",
        "snapshot",
        "assembling",
        "upstream",
        "parsing",
        "embeds",
        "sources",
        "search",
        "linking",
    ),
    *("notices", "diffing", "editing", "since", "checking", "publish", "api", "hosts", "extension", "plugin"),
    # These run a whole build with the extension or the plugin, so they come after the rest of `hosts`.
    *("hosts.mkdocs.build", "hosts.zensical.build", "hosts.worker", "hosts.build"),
    *("operations", "mcp", "cli", "__main__", "__init__"),
]


def layer_of(name):
    matching = [layer for layer in LAYERS if f"{name}.".startswith(f"{layer}.")]
    return max(matching, key=len, default="__init__")


def imported_layers(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for package, _, rest in (name.partition(".") for name in names):
            if package == "mdsel_ext":
                yield layer_of(rest)


@pytest.mark.parametrize(
    ("code", "layer"),
    [
        ("import mdsel_ext", "__init__"),
        ("from mdsel_ext import load", "__init__"),
        ("from mdsel_ext import limits", "limits"),
        ("def late():\n    import mdsel_ext.cli.main", "cli"),
    ],
)
def test_every_form_of_import_is_seen(code, layer):
    assert list(imported_layers(code)) == [layer]


def test_imports_point_one_way():
    upward = [
        (str(path), imported)
        for path in (path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))
        for imported in imported_layers((PACKAGE / path).read_text("utf-8"))
        if LAYERS.index(imported) > LAYERS.index(layer_of(".".join(path.with_suffix("").parts)))
    ]
    assert upward == []


def test_no_two_classes_have_the_same_name():
    code = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    counts = Counter(re.findall(r"(?m)^class _?(\w+)", code))
    assert counts["Page"] == 1
    assert [name for name, count in counts.items() if count > 1] == []


def test_no_module_hides_a_public_name():
    # Importing `mdsel_ext.diff` as a module would replace the function of that name.
    assert {path.stem for path in PACKAGE.iterdir()}.isdisjoint(mdsel_ext.__all__)
