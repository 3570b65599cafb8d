"""All the code that relies on undocumented parts of Zensical's build."""

import json
import re
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from mdsel_ext.errors import MdselError

# Earlier versions crash if `site_dir` is outside the project.
OLDEST_VERSION = "0.0.58"

# Zensical resolves the navigation in Rust, and shows the result only to templates. This template writes it as JSON.
_NAV_FILE = "mdsel-nav.json"
_NAV_TEMPLATE = """[{% for item in nav.items recursive %}
[{{ item.title | tojson }}, {{ item.url | tojson }}, [{{ loop(item.children) }}]]{% if not loop.last %},{% endif %}
{% endfor %}]"""


class ZensicalNavItem(NamedTuple):
    """A page, a link or a section of the navigation that Zensical has resolved."""

    title: str | None  # As HTML.
    url: str | None  # A page's URL is relative to the site's root.
    children: list["ZensicalNavItem"]


def check_version() -> None:
    """Raise MISSING_EXTRA if the installed Zensical is too old for `build_with_zensical`."""
    from importlib.metadata import version

    def numbers(text: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", text)[:3]]

    if numbers(installed := version("zensical")) < numbers(OLDEST_VERSION):
        message = f"`mdsel build` needs Zensical {OLDEST_VERSION} or later, but version {installed} is installed."
        raise MdselError("MISSING_EXTRA", f"{message} Run: pip install --upgrade zensical")


def plugin_instances(config: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the name and the options of each instance of a plugin in Zensical's parsed config."""
    for name, plugin in config["plugins"].items():
        options = plugin.get("config", {})
        if isinstance(options, list):  # The plugin can have several instances, with names such as `social/cards`.
            yield from ((item["name"].partition("/")[0], item["config"]) for item in options)
        else:
            yield name, options


def build_with_zensical(
    config_file: str, site_dir: str, adjust: Callable[[dict[str, Any]], None]
) -> tuple[dict[str, Any], list[ZensicalNavItem]]:
    """Run a clean Zensical build into `site_dir`, and return the parsed config and the resolved navigation.

    `adjust` may modify the config first. Zensical accepts a config only as a file, so this patches the function that
    reads the file. The build must be clean because Zensical does not convert cached pages.
    """
    zensical, reader = import_module("zensical"), import_module("zensical.config")
    parse = reader.parse_config

    def parse_and_adjust(path: str) -> Any:
        config = parse(path)
        config["site_dir"] = site_dir
        config["theme_dirs"].append(templates)
        config["theme"]["static_templates"].append(_NAV_FILE)
        adjust(config)
        return config

    with TemporaryDirectory(prefix="mdsel-") as templates:
        Path(templates, _NAV_FILE).write_text(_NAV_TEMPLATE, "utf-8")
        vars(reader)["parse_config"] = parse_and_adjust
        try:
            zensical.build(config_file, {"clean": True, "strict": False})
        finally:
            vars(reader)["parse_config"] = parse
    nav_file = Path(site_dir, _NAV_FILE)
    nav = _nav_items(json.loads(nav_file.read_bytes()))
    nav_file.unlink()
    return reader.get_config(), nav


def _nav_items(rows: list[Any]) -> list[ZensicalNavItem]:
    return [ZensicalNavItem(title, url, _nav_items(children)) for title, url, children in rows]
