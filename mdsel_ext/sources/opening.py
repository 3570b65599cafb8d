"""Choosing the source for what a user names."""

from collections.abc import Sequence

from mdsel_ext.sources.cache import Cache, cache_folder
from mdsel_ext.sources.files.source import FileSource, Reading
from mdsel_ext.sources.protocol import PageSource


def open_source(paths: Sequence[str], reading: Reading, use_cache: bool) -> PageSource:
    return FileSource(paths, Cache(cache_folder() if use_cache else None), reading)
