"""Finding the relative paths in a moved file that no longer lead to their targets, such as a style sheet's `url()`."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from urllib.parse import unquote

from mdsel_ext.editing.mentions.search import QUOTED_PATH, WORD_CHARACTERS, Mention
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.files import relative_path
from mdsel_ext.linking.targets import BROKEN
from mdsel_ext.text.urls import BUILT

_BEFORE_URL = re.compile(r"""(?:url\(["']?|(?<!tle)=["'])$""")
_RELATIVE_PATH = re.compile(rf"(?<!{WORD_CHARACTERS})[\w.]{WORD_CHARACTERS}{{2,500}}+")


def lost_relative_paths(sites: SiteVersions, path: str, text: str) -> Iterator[Mention]:
    """Yield the paths in a file's new text that led to a file before it moved. `path` is the file's old path."""
    new_path, is_page = sites.change.moved(path), sites.is_page(path)
    for match in chain(_RELATIVE_PATH.finditer(text), QUOTED_PATH.finditer(text)) if new_path != path else ():
        word = match[0].rstrip(".:")
        name = unquote(word.partition("#")[0])
        # A page's prose and code name many files, so there a name counts only if it is written like a URL.
        is_a_url = name.startswith(("./", "../")) or _BEFORE_URL.search(text[max(match.start() - 5, 0) : match.start()])
        if "." not in name or name.startswith("/") or (is_page and not is_a_url):
            continue
        old, new = (os.path.normpath(os.path.join(os.path.dirname(at), name)) for at in (path, new_path))
        if (os.path.isfile(old) and not sites.after.disk.exists(new)) or (is_page and _is_lost_url(sites, path, word)):
            yield Mention(match.start(), word, f"The path {word} led to a file before this file moved. Update it.")


def _is_lost_url(sites: SiteVersions, path: str, url: str) -> bool:
    """Return whether a browser would find another file, or none, if it resolved a URL from a page's new URL."""
    old_origin, new_origin = sites.origins(relative_path(path, sites.site.docs_dir))
    old, new = sites.old_resolver.follow(old_origin, url, BUILT), sites.new_resolver.follow(new_origin, url, BUILT)
    return bool(old.status != BROKEN and old.file and new.file != sites.new_file(old.file))
