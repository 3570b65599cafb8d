"""The scripts and style sheets that the plugin adds to a site."""

from functools import cache
from pathlib import Path

# The scripts of each feature. They are joined into one scope, so their functions may use each other's names.
_SCRIPTS = {
    "inspector": ("common", "page-data", "blocks", "dock", "links", "follow", "toolbar", "inspector", "keyboard"),
    "copy-page": ("common", "page-data", "copy-page"),
}


def path_of(feature: str, suffix: str) -> str:
    """Return the path in the site of a feature's script ("js") or style sheet ("css")."""
    return f"assets/mdsel/{feature}.{suffix}"


def contents(feature: str) -> dict[str, str]:
    """Return the text of a feature's script and style sheet, by their paths in the site.

    Material's instant navigation may run a script again, so a guard makes later runs do nothing.
    """
    code = "\n".join(_read(f"{name}.js") for name in _SCRIPTS[feature])
    guard = f'if (window["mdsel-{feature}"]) return;\nwindow["mdsel-{feature}"] = true;'
    script = f'(() => {{\n"use strict";\n{guard}\n\n{code}}})();\n'
    return {path_of(feature, "js"): script, path_of(feature, "css"): _read(f"{feature}.css")}


@cache
def inline_script(name: str) -> str:
    """Return a script that goes into pages, on one line and without its lines of comments."""
    lines = (line.strip() for line in _read(f"{name}.js").splitlines())
    return " ".join(line for line in lines if not line.startswith("//"))


def _read(name: str) -> str:
    return Path(__file__).with_name("browser").joinpath(name).read_text("utf-8")
