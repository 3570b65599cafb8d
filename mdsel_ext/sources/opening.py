"""Choosing the source for what a user names."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from mdsel_ext.errors import bad_argument
from mdsel_ext.sources.cache import Cache, cache_folder
from mdsel_ext.sources.files.source import FileSource, ReadOptions
from mdsel_ext.sources.protocol import PageSource


class Opener(NamedTuple):
    """For an operation that decides itself what to open."""

    reading: ReadOptions
    use_cache: bool

    def open(self, paths: Sequence[str]) -> PageSource:
        return open_source(paths, self.reading, self.use_cache)


def open_source(paths: Sequence[str], reading: ReadOptions, use_cache: bool) -> PageSource:
    cache = Cache(cache_folder() if use_cache else None)
    published = [
        path for path in paths if _is_url(path) or (path.lower().endswith(".json") and not os.path.isdir(path))
    ]
    if not published:
        return FileSource(paths, cache, reading)
    if len(paths) > 1:
        raise bad_argument(f"The published site {published[0]} cannot be combined with other paths. Pass it alone.")
    from mdsel_ext.sources.snapshot.source import SnapshotSource
    from mdsel_ext.sources.snapshot.store import FolderStore

    if not _is_url(paths[0]):
        folder, name = os.path.split(paths[0])
        return SnapshotSource(FolderStore(folder), name, cache, reading.words)
    from mdsel_ext.sources.snapshot.web import WebStore

    folder, index = _folder_and_index(paths[0])
    return SnapshotSource(WebStore(folder, cache), index, cache, reading.words)


def _is_url(path: str) -> bool:
    return path.lower().startswith(("http://", "https://"))


def _folder_and_index(url: str) -> tuple[str, str | None]:
    """A URL names the index, the site's folder, or the home page or llms.txt in it."""
    from urllib.parse import unquote, urlsplit

    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise bad_argument(f"{url} is not a valid URL ({error}).") from None
    folder, _, name = parts.path.rpartition("/")
    is_index = name.lower().endswith(".json")
    path = folder if is_index or name in ("index.html", "llms.txt") else parts.path.rstrip("/")
    return f"{parts.scheme}://{parts.netloc}{path}/", unquote(name) if is_index else None
