import re
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "mdsel_ext"
# As in the manual's page on architecture. Any other module is in the first layer.
LAYERS = [
    "selectors",
    "excerpts",
    "assembling",
    "parsing",
    "embeds",
    "sources",
    "search",
    "changes",
    "publish",
    "api",
    "hosts",
    "extension",
    "plugin",
    "operations",
    "mcp",
    "cli",
    "__main__",
    "__init__",
]


def layer(name):
    return LAYERS.index(name) if name in LAYERS else -1


def test_imports_point_one_way():
    imports = {
        (path.relative_to(PACKAGE).parts[0].removesuffix(".py"), imported)
        for path in PACKAGE.rglob("*.py")
        for imported in re.findall(r"from mdsel_ext\.(\w+)", path.read_text("utf-8"))
    }
    assert imports and [pair for pair in imports if layer(pair[0]) < layer(pair[1])] == []
