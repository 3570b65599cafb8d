"""The scripts and style sheets that the plugin adds to a site."""

from pathlib import Path

_FOLDER = "assets/mdsel"
# A feature's scripts share one scope, and may use what is in those before them.
_SCRIPTS = {
    "inspector": ("common", "blocks", "dock", "links", "inspector"),
    "copy-page": ("common", "copy-page"),
}


def script_name(feature: str) -> str:
    return f"{_FOLDER}/{feature}.js"


def style_name(feature: str) -> str:
    return f"{_FOLDER}/{feature}.css"


def contents(feature: str) -> dict[str, str]:
    """By their names in the site. Instant navigation may run a script again, and then it does nothing."""
    code = "\n".join(_read(f"{name}.js") for name in _SCRIPTS[feature])
    once = f'if (window["mdsel-{feature}"]) return;\nwindow["mdsel-{feature}"] = true;'
    script = f'(() => {{\n"use strict";\n{once}\n\n{code}}})();\n'
    return {script_name(feature): script, style_name(feature): _read(f"{feature}.css")}


def _read(name: str) -> str:
    return Path(__file__).with_name("browser").joinpath(name).read_text("utf-8")
