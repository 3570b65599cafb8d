"""Telling a site's own addresses from those of other versions, languages and projects under the same `site_url`."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from mdsel_ext.site.config import SiteConfig

_VERSION = re.compile(r"v?\d+(?:\.[\dx]+)*(?:[-.]?(?:a|b|rc|dev|alpha|beta)\d*)?")
VERSION_ALIASES = ("latest", "stable", "dev", "devel", "main", "master")
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2,4})?")


def deployment_settings(extra: Any) -> dict[str, Any]:
    """Return the fields of SiteConfig that come from the config's `extra`, where Material's selectors are set up."""
    extra = extra if isinstance(extra, Mapping) else {}
    alternates = extra.get("alternate")
    links = (
        [item.get("link") for item in alternates if isinstance(item, Mapping)] if isinstance(alternates, list) else []
    )
    return {
        "alternate_links": [link for link in links if isinstance(link, str)],
        "has_versions": isinstance(extra.get("version"), Mapping),
    }


def may_be_another_site(site: SiteConfig, path: str, exists: Callable[[str], bool]) -> bool:
    """Return whether a path that the site lacks may be deployed separately, in a folder under the site's URL.

    `exists` returns whether the site has a page, a file or a folder at a path.
    """
    folder, _, rest = path.partition("/")
    if not folder or exists(folder):
        return False
    if any(folder == link.rstrip("/").rpartition("/")[2] for link in site.alternate_links):
        return True
    if folder in VERSION_ALIASES or _VERSION.fullmatch(folder) or (_LANGUAGE.fullmatch(folder) and exists(rest)):
        return True
    if site.has_versions and exists(rest) and rest:  # A version may have any name.
        return True
    # The top of a GitHub Pages or GitLab Pages domain has a folder for each of its owner's other projects.
    address = urlsplit(site.site_url or "")
    is_shared_domain = address.netloc.endswith((".github.io", ".gitlab.io")) and address.path in ("", "/")
    return is_shared_domain and not folder.endswith((".md", ".html"))


def names_a_version(folders: Sequence[str]) -> bool:
    """Return whether the names of some nested folders are those of a version, such as `2.1` or `en` and `latest`."""
    *languages, name = folders
    return (name in VERSION_ALIASES or bool(_VERSION.fullmatch(name))) and all(map(_LANGUAGE.fullmatch, languages))
