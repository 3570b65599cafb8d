"""Taking a URL apart, and naming the pages below it.

An origin is a URL's scheme, host and port. In this package, a "path" is the percent-encoded path of a URL on the
site's origin, such as `/docs/guide/`. A "folder" is a path that ends in `/`.
"""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import SplitResult, quote, unquote, unquote_to_bytes, urlsplit

from mdsel_ext.errors import bad_argument
from mdsel_ext.site.deployments import names_a_version
from mdsel_ext.text.words import normal_form

_DEFAULT_PORTS = {"http": 80, "https": 443}
# The suffixes of files that are certainly not HTML. A name such as `v1.2` or `next.config.js` may be that of a page.
_OTHER_FILE = re.compile(
    r"(?i)\.(?:png|jpe?g|gif|svg|webp|avif|ico|bmp|map|xml|rss|atom|txt|inv|pdf|epub|zip|gz|tgz|bz2|xz|tar|whl|jar|exe"
    r"|dmg|deb|rpm|msi|mp[34]|webm|mov|ogg|wav|woff2?|ttf|otf|ipynb|rst|md|markdown|docx?|xlsx?|pptx?)$"
)
# A host may tell these characters from their encoded forms, as S3 does with `+`, so a path keeps whichever it has.
_RESERVED = "/@:+,;=!$&'()*"
_ENCODED_RESERVED = re.compile("(?i)(" + "|".join(f"%{ord(character):02X}" for character in _RESERVED) + ")")
# What generators add beside the pages: Sphinx's indexes and source listings, and a copy of the whole site.
_EXTRA = re.compile(r"/(?:_modules|_sources|_static|genindex(?:-\w+)?|\w+-modindex|print_page)(?:/|\.html$)")


class WebAddress(NamedTuple):
    """A URL that a user passed. Only `login` has the user name and the password, so the rest is safe to show."""

    origin: str
    path: str
    query: str
    login: tuple[str, str] | None

    @property
    def url(self) -> str:
        return self.origin + self.path


def parse_address(url: str) -> WebAddress:
    """Take a user's URL apart, or raise BadArgument if it is malformed."""
    try:
        parts = urlsplit(url.strip())
        origin = origin_of(parts) if parts.hostname else None
    except ValueError:  # The library's message may quote a part of the password.
        origin = None
    if origin is None:
        scheme, _, rest = url.partition("://")
        advice = " In a password, write / as %2F, ? as %3F and # as %23." if "@" in rest else ""
        shown = f"{scheme}://{rest.rpartition('@')[2]}"
        raise bad_argument(f"{shown} is not a valid URL. Check its host name and its port.{advice}")
    login = None if parts.username is None else (unquote(parts.username), unquote(parts.password or ""))
    return WebAddress(origin, normal_path(parts.path), parts.query, login)


def origin_of(parts: SplitResult) -> str:
    """Return the origin of a URL, without a default port. Raise ValueError if the port is not a number."""
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
    port = "" if parts.port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def normal_path(path: str) -> str:
    """Return the one way in which mdsel writes a path: without `.` and `..`, and with the same characters encoded."""
    pieces = _ENCODED_RESERVED.split(path)  # Every second piece is an encoded character that stays as it is.
    encoded = "".join(
        piece.upper() if index % 2 else quote(unquote_to_bytes(piece.encode("utf-8", "replace")), safe=_RESERVED)
        for index, piece in enumerate(pieces)
    ).replace("%5C", "/")
    decoded = encoded.replace("%2F", "/")
    if ".." in decoded.split("/"):  # Some hosts decode a slash before they look for `..`.
        encoded = decoded
    normal = posixpath.normpath("/" + encoded.lstrip("/"))
    return normal.rstrip("/") + "/" if posixpath.basename(encoded) in ("", ".", "..") else normal


def is_in_folder(path: str, folder: str) -> bool:
    """Return whether a path is below a folder, or is the folder itself, with or without its final `/`."""
    return f"{path}/".startswith(folder)


def may_be_html(path: str) -> bool:
    """Return whether a path may lead to an HTML page, and not to an image, a download or another kind of file."""
    return not _OTHER_FILE.search(path)


def is_extra(path: str, folder: str) -> bool:
    """Return whether a path in a site's folder is that of a generated page which has no content of its own."""
    return bool(_EXTRA.search(path, len(folder) - 1))


def namespace_at_path(path: str, folder: str) -> str:
    """Return the namespace of the HTML page at a path: `guide/install` for `guide/install/` or `guide/install.html`."""
    below = re.sub(r"(?i)(?:^|/)(?:index\.html?|index)?$|\.html?$", "", path[len(folder) :], count=1)
    return normal_form(unquote(below)) or "index"


def version_folder(path: str, folder: str) -> str | None:
    """Return the folder of a version of the site, if a redirect from the top page of `folder` to `path` leads to one.

    That is a folder such as `en/latest/` below `folder`, or the folder of another version beside it.
    """
    parent, _, name = folder.rstrip("/").rpartition("/")
    for base in (folder, f"{parent}/") if names_a_version([name]) else (folder,):
        names = path[len(base) :].split("/") if path.startswith(base) else []
        for count in (2, 1):
            if len(names) >= count and names_a_version(names[:count]):
                found = f"{base}{'/'.join(names[:count])}/"
                return None if found == folder else found
    return None
