"""The scripts and style sheets that the plugin adds to a site."""

from pathlib import Path

# A feature's scripts share one scope, and may use what is in those before them.
_SCRIPTS = {
    "inspector": ("common", "blocks", "dock", "links", "inspector"),
    "copy-page": ("common", "copy-page"),
}


def path_of(feature: str, suffix: str) -> str:
    return f"assets/mdsel/{feature}.{suffix}"


def contents(feature: str) -> dict[str, str]:
    """By their names in the site. Instant navigation may run a script again, and then it does nothing."""
    code = "\n".join(_read(f"{name}.js") for name in _SCRIPTS[feature])
    guard = f'if (window["mdsel-{feature}"]) return;\nwindow["mdsel-{feature}"] = true;'
    script = f'(() => {{\n"use strict";\n{guard}\n\n{code}}})();\n'
    return {path_of(feature, "js"): script, path_of(feature, "css"): _read(f"{feature}.css")}


def _read(name: str) -> str:
    return Path(__file__).with_name("browser").joinpath(name).read_text("utf-8")
