"""Opening the paths or the URL that a user passes as a `PageSource`, which is a set of pages."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from mdsel_ext.errors import bad_argument
from mdsel_ext.sources.cache import Cache, cache_folder
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import PageSource


class Opener(NamedTuple):
    """The options for opening sources, for an operation that decides by itself which paths to open."""

    reading: ReadOptions
    use_cache: bool

    def open(self, paths: Sequence[str]) -> PageSource:
        return open_source(paths, self.reading, self.use_cache)


def open_source(paths: Sequence[str], reading: ReadOptions, use_cache: bool) -> PageSource:
    """Return a SnapshotSource for a URL or a `.json` file, and a FileSource for any other paths."""
    cache = Cache(cache_folder() if use_cache else None)
    published = [
        path for path in paths if _is_url(path) or (path.lower().endswith(".json") and not os.path.isdir(path))
    ]
    if not published:
        return FileSource(paths, cache, reading)
    if len(paths) > 1:
        raise bad_argument(f"{published[0]} was read as a published site, so it must be the only path. Pass it alone.")
    from mdsel_ext.sources.snapshot.source import SnapshotSource
    from mdsel_ext.sources.snapshot.store import FolderStore

    if not _is_url(paths[0]):
        folder, name = os.path.split(paths[0])
        return SnapshotSource(FolderStore(folder), name, cache, reading.words)
    from mdsel_ext.sources.web.store import WebStore

    folder, index = _folder_and_index(paths[0])
    return SnapshotSource(WebStore(folder, cache), index, cache, reading.words)


def _is_url(path: str) -> bool:
    return path.lower().startswith(("http://", "https://"))


def _folder_and_index(url: str) -> tuple[str, str | None]:
    """Split a URL into the URL of the site's folder and the name of its JSON index, or None if it names none.

    The URL may point to the index, to the site's folder, or to the `index.html` or `llms.txt` in that folder.
    """
    from urllib.parse import unquote, urlsplit

    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise bad_argument(f"{url} is not a valid URL ({error}). Check its host name.") from None
    folder, _, name = parts.path.rpartition("/")
    is_index = name.lower().endswith(".json")
    path = folder if is_index or name in ("index.html", "llms.txt") else parts.path.rstrip("/")
    index_name = unquote(name) if is_index else None
    return f"{parts.scheme}://{parts.netloc}{path}/", index_name
