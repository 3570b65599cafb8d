"""All the code that relies on undocumented parts of Zensical's build."""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any


def plugin_instances(config: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the name and the options of each instance of a plugin in Zensical's parsed config."""
    for name, plugin in config["plugins"].items():
        options = plugin.get("config", {})
        if isinstance(options, list):  # The plugin can have several instances, with names such as `social/cards`.
            yield from ((item["name"].partition("/")[0], item["config"]) for item in options)
        else:
            yield name, options


def build_with_zensical(config_file: str, adjust: Callable[[dict[str, Any]], None]) -> None:
    """Run a clean Zensical build, and let `adjust` modify the parsed config first.

    Zensical accepts a config only as a file, so this patches the function that reads the file. The build must be clean
    because Zensical does not convert cached pages.
    """
    zensical, reader = import_module("zensical"), import_module("zensical.config")
    parse = reader.parse_config

    def parse_and_adjust(path: str) -> Any:
        config = parse(path)
        adjust(config)
        return config

    vars(reader)["parse_config"] = parse_and_adjust
    try:
        zensical.build(config_file, {"clean": True, "strict": False})
    finally:
        vars(reader)["parse_config"] = parse
