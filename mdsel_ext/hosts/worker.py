"""The subprocess in which `mdsel build` runs a host.

Usage: `python -m mdsel_ext.hosts.worker HOST CONFIG SITE_DIR OUTCOME`.
"""

import json
import logging
import os
import re
import sys
import traceback
from importlib import import_module
from logging.handlers import BufferingHandler
from pathlib import Path

from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.site.config_file import read_config
from mdsel_ext.text.words import one_line

# The phrases with which the hosts report a plugin, theme or extension that is not installed.
_MISSING_PACKAGE = re.compile(
    r"is not installed|No module named|Unrecognised theme|Failed loading extension|cannot find module"
)
_REMEDY = "Install the site's packages into the environment that has mdsel."


def _sentence(message: str) -> str:
    """Return a message that ends in a full stop, without the traceback that Zensical appends to its errors."""
    message = message.partition("\nTraceback (most recent call last)")[0].strip()
    return message.rstrip(".!") + "."


def main(host: str, config: str, site_dir: str, outcome: str) -> None:
    """Build the site, and write `{"warnings": [...]}` or `{"error": "..."}` to the file `outcome`."""
    # The errors are collected, because a host logs a config's faults and then raises only a generic error.
    log, errors, console = logging.getLogger(host), BufferingHandler(sys.maxsize), logging.StreamHandler()
    errors.setLevel(logging.ERROR)
    console.setFormatter(logging.Formatter("%(levelname)-7s -  %(message)s"))
    log.addHandler(console)
    log.addHandler(errors)
    log.setLevel(logging.INFO)
    log.propagate = False
    sys.argv = [host, "build", "-f", config]  # Some plugins look there for the command.
    result: dict[str, object]
    try:
        site = read_config(config, os.path.basename(config), True, Dependencies(InputWatch()), host)
        runner = import_module(f"mdsel_ext.hosts.{'zensical' if host == 'zensical' else 'mkdocs'}.build")
        result = {"warnings": runner.build(site, config, site_dir)}
    except (Exception, SystemExit) as error:  # A plugin may raise anything, or even exit.
        messages = [one_line(record.getMessage()) for record in errors.buffer]
        messages.append(getattr(error, "message", None) or f"{type(error).__name__}: {error}")
        cause = " ".join(map(_sentence, messages))
        if _MISSING_PACKAGE.search(cause):
            cause += f" {_REMEDY}" if host == "zensical" else f" {_REMEDY} `mkdocs get-deps` lists most of them."
        elif not (isinstance(error, MdselError) or type(error).__module__.startswith(host)):
            traceback.print_exc()
        result = {"error": cause}
    Path(outcome).write_text(json.dumps(result), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
