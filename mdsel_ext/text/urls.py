"""Helpers for the file paths, namespaces and URL paths of a site's pages.

For example, the file `guide/install.md` has the namespace (its name in selectors) `guide/install`, and usually the URL
path `guide/install/`.
"""

import posixpath
import re
from collections.abc import Callable

from mdsel_ext.text.words import normal_form

PAGE_SUFFIXES = (".md", ".markdown", ".mdown", ".mkdn", ".mkd")

# A host's rules for a link depend on its "syntax". That is the name of its attribute, such as `href`, if it is written
# as raw HTML. Otherwise it is one of these.
MARKDOWN = "markdown"  # A link or an image in Markdown.
BUILT = "built"  # A URL from the built HTML, which the host has already rewritten.

# A function that receives a link's URL and its syntax, and returns the URL to write instead.
Relocate = Callable[[str, str], str]


def has_markdown_suffix(file: str) -> bool:
    """Return whether the file has a Markdown suffix."""
    return file.lower().endswith(PAGE_SUFFIXES)


def is_image(file: str) -> bool:
    """Return whether the file has the suffix of a common web image format."""
    return file.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif"))


def namespace_of(file: str) -> str:
    """Return a page's name in selectors: its path without the suffix, in Unicode NFC."""
    return normal_form(posixpath.splitext(file)[0])


def namespaces_at(path: str) -> list[str]:
    """Return the namespaces that a page served at this URL path could have.

    For example, `guide/` could be `guide`, `guide/index` or `guide/README`.
    """
    stem = path.removesuffix(".html").rstrip("/")
    folder = posixpath.dirname(stem) if posixpath.basename(stem) == "index" else stem
    names = [stem, folder, posixpath.join(folder, "index"), posixpath.join(folder, "README")]
    return [name for name in dict.fromkeys(names) if name]


def same_page(one: str, other: str) -> bool:
    """Return whether two URL paths are the same apart from a final slash or `index.html`."""
    return one.removesuffix("index.html").rstrip("/") == other.removesuffix("index.html").rstrip("/")


def id_in_fragment(fragment: str) -> str:
    """Return the id that a decoded fragment needs the page to have.

    That leaves out a text to highlight (`:~:text=...`), and the end of one of Material's ranges of lines of code.
    """
    id = fragment.partition(":~:")[0]
    line_range = re.fullmatch(r"(__codelineno-\w+-\d+):\d+", id)
    return line_range[1] if line_range else id


def join_url_paths(folder: str, path: str) -> str:
    """Join and normalise two URL paths, and keep the trailing slash if `path` refers to a folder."""
    joined = posixpath.normpath(posixpath.join(folder, path))
    if joined == ".":
        return ""
    return joined.rstrip("/") + "/" if posixpath.basename(path) in ("", ".", "..") else joined


def percent_encode(text: str, characters: str) -> str:
    """Percent-encode everything in `text` that the regular expression `characters` matches."""
    return re.sub(characters, lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), text)


def namespace_in_selector(namespace: str) -> str:
    """Return a namespace as selectors have it, which is percent-encoded where it would be read as syntax."""
    return percent_encode(namespace, r"[?#\[\]%&\x00-\x1f]|:(?=:|$)|^\s")


def relative(path: str, from_file: str) -> str:
    """Return the relative link from `from_file` to `path`. An absolute path is returned unchanged."""
    if path.startswith("/"):
        return path
    from_folders, to_components = from_file.split("/")[:-1], path.split("/")
    while from_folders and len(to_components) > 1 and from_folders[0] == to_components[0]:
        del from_folders[0], to_components[0]
    return ("../" * len(from_folders) + "/".join(to_components)) or "./"
