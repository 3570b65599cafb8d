"""Where a site's files end up, and where the links of its pages lead."""

import posixpath
import re
from collections.abc import Callable

from mdsel_ext.text.words import normal_form

PAGE_SUFFIXES = (".md", ".markdown", ".mdown", ".mkdn", ".mkd")

# Given a link, and whether it is in raw HTML, this returns the link to write in its place.
Relocate = Callable[[str, bool], str]


def is_page(file: str) -> bool:
    return file.lower().endswith(PAGE_SUFFIXES)


def is_image(file: str) -> bool:
    return file.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif"))


def namespace_of(file: str) -> str:
    return normal_form(posixpath.splitext(file)[0])


def namespaces_at(path: str) -> list[str]:
    """The namespaces that a page at this path of a site's URLs can have."""
    stem = path.removesuffix(".html").rstrip("/")
    folder = posixpath.dirname(stem) if posixpath.basename(stem) == "index" else stem
    names = [stem, folder, posixpath.join(folder, "index"), posixpath.join(folder, "README")]
    return [name for name in dict.fromkeys(names) if name]


def same_page(one: str, other: str) -> bool:
    """Whether a server gives one file for these two paths."""
    return one.removesuffix("index.html").rstrip("/") == other.removesuffix("index.html").rstrip("/")


def percent_encode(text: str, characters: str) -> str:
    """Encode what the pattern `characters` matches."""
    return re.sub(characters, lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), text)


def relative(path: str, holder: str) -> str:
    """A path as the file at `holder` would write it."""
    if path.startswith("/"):
        return path
    here, there = holder.split("/")[:-1], path.split("/")
    while here and len(there) > 1 and here[0] == there[0]:
        del here[0], there[0]
    return "../" * len(here) + "/".join(there) or "./"
