import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "mdsel_ext"
# As in the manual's page on architecture. The package itself is last: it imports the public names.
LAYERS = [
    *("_version", "errors", "limits", "text", "files", "dependencies", "model", "parts", "selectors", "excerpts"),
    *(
        "assembling",
        "upstream",
        "parsing",
        "embeds",
        "sources",
        "search",
        "linking",
        "changes",
        "editing",
        "publish",
        "api",
    ),
    *("hosts", "extension", "plugin", "building", "operations", "mcp", "cli", "__main__", "__init__"),
]


def imported_layers(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names:
            package, layer, *_ = f"{name}.".split(".")
            if package == "mdsel_ext":
                yield layer if layer in LAYERS else "__init__"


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
        if LAYERS.index(imported) > LAYERS.index(path.parts[0].removesuffix(".py"))
    ]
    assert upward == []
