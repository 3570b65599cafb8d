"""The subprocess in which `mdsel build` runs a host.

Usage: `python -m mdsel_ext.hosts.worker HOST CONFIG SITE_DIR DESTINATION OUTCOME`. HOST is mkdocs, properdocs or
zensical. DESTINATION is the folder for the published files.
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
_ABORTED = re.compile(r"Aborted with a \w+ ?error", re.IGNORECASE)  # MkDocs raises this after it has logged the cause.


def _sentence(message: str) -> str:
    """Return a message that ends in a full stop, without the traceback that Zensical appends to its errors."""
    message = message.partition("\nTraceback (most recent call last)")[0].strip()
    return message.rstrip(".!") + "."


def _cause(error: BaseException, logged: list[str]) -> str:
    """Return why the build failed, from the errors that the host logged and the exception that ended it."""
    raised = getattr(error, "message", None) or f"{type(error).__name__}: {error}"
    if not (logged and _ABORTED.match(raised)):
        # MkDocs logs "Error reading page 'a.md': TEXT" before it raises the exception that has the same text.
        logged = [*(message.removesuffix(f": {error}") for message in logged), raised]
    return " ".join(map(_sentence, logged))


def main(host: str, config: str, site_dir: str, destination: str, outcome: str) -> None:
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
        result = {"warnings": runner.build(site, config, site_dir, destination)}
    except (Exception, SystemExit) as error:  # A plugin may raise anything, or even exit.
        cause = _cause(error, [one_line(record.getMessage()) for record in errors.buffer])
        if _MISSING_PACKAGE.search(cause):
            hint = "" if host == "zensical" else " (see `mkdocs get-deps`)"
            cause += f" Correct the name if it is misspelt, or else install its package in mdsel's environment{hint}."
        elif not (isinstance(error, MdselError) or type(error).__module__.startswith(host)):
            traceback.print_exc()
            cause += " See the traceback on standard error for the hook, plugin or other code that failed."
        elif "in strict mode" in cause:
            cause += " Fix the warnings on standard error, or turn off `strict` in the config."
        result = {"error": cause}
    Path(outcome).write_text(json.dumps(result), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
