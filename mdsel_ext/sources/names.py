"""The names of sources: reading `NAME=PATH`, and making a name for a snapshot or a URL that was given none."""

import os
import re
from typing import NamedTuple

from mdsel_ext.errors import bad_argument
from mdsel_ext.text.words import normal_form, one_line

_NAME = re.compile(r"\w(?:[\w .+@-]*[\w+])?")


class PathArgument(NamedTuple):
    """One PATH that a user passed."""

    name: str  # The NAME of `NAME=PATH`, or "".
    path: str

    @property
    def is_url(self) -> bool:
        return self.path.lower().startswith(("http://", "https://"))

    @property
    def is_published(self) -> bool:
        """Whether the path is a URL or a snapshot's index."""
        return self.is_url or (self.path.lower().endswith(".json") and not os.path.isdir(self.path))


def read_argument(argument: str) -> PathArgument:
    """Split `NAME=PATH`. A URL, or a path that exists, has no name even if it has an `=` in it."""
    name, equals, path = argument.partition("=")
    if not equals or "/" in name or os.sep in name or os.path.lexists(argument):
        return PathArgument("", argument)
    if not (_NAME.fullmatch(name := normal_form(name)) and path):
        advice = "A name has letters, digits, spaces and the characters _ . + @ -, and starts with a letter or a digit."
        raise bad_argument(f"{argument} is neither an existing path nor NAME=PATH. {advice}")
    # A shell does not always expand a `~` that follows `=`, and an MCP client never does.
    return PathArgument(name, os.path.expanduser(path))


def usable_name(site_name: str) -> str:
    """Return a site's name in a form that can be the first part of a namespace."""
    return normal_form(one_line(re.sub(r"[/\\\x00-\x1f]+", " ", site_name))[:100].strip(". ")) or "site"


def name_from_url(url: str) -> str:
    """Return a name for a site that states none: the last folder of its URL that is not a version, or its host."""
    from urllib.parse import unquote, urlsplit

    from mdsel_ext.site.deployments import names_a_version

    parts = urlsplit(url)
    folders = [name for name in unquote(parts.path).split("/")[:-1] if name]
    versions = next((count for count in (2, 1) if len(folders) >= count and names_a_version(folders[-count:])), 0)
    return [parts.hostname or "", *folders][len(folders) - versions]
