"""Opening the paths and URLs that a user passes as one `PageSource`, which is a set of pages."""

import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.sources.cache import Cache, cache_folder
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.names import PathArgument, read_argument
from mdsel_ext.sources.protocol import PageSource

if TYPE_CHECKING:
    from mdsel_ext.sources.member import Member
    from mdsel_ext.sources.web.address import WebAddress


class Opener(NamedTuple):
    """The options for opening sources, for an operation that decides by itself which paths to open."""

    reading: ReadOptions
    use_cache: bool

    def open(self, paths: Sequence[str], lazily: bool = False) -> PageSource:
        return open_source(paths, self.reading, self.use_cache, lazily)


def open_source(paths: Sequence[str], reading: ReadOptions, use_cache: bool, lazily: bool = False) -> PageSource:
    """Return the source of some paths, each of which may be local, a snapshot or a URL, and may have a name.

    A URL is contacted at once only if it is the only path, and `lazily` is not set.
    """
    cache = Cache(cache_folder() if use_cache else None)
    arguments = list(dict.fromkeys(map(read_argument, paths)))
    if not any(argument.name or argument.is_published for argument in arguments):
        return FileSource(paths, cache, reading)
    members = _members(arguments, cache, reading)
    if len(members) == 1 and not (arguments[0].name or lazily):
        return members[0].current()
    from mdsel_ext.sources.mixed import MixedSource

    places = [(item.name, item.label if item.is_remote else os.path.abspath(item.label)) for item in members]
    source = MixedSource.of(members, cache, f"{reading.trust} {reading.github} {reading.words} {places}")
    if len(members) == 1 and not lazily:
        source.parts()
    return source


def _members(arguments: list[PathArgument], cache: Cache, reading: ReadOptions) -> list["Member"]:
    """Return a member for each snapshot and URL, and one for all the local paths that have the same name or none."""
    from mdsel_ext.sources.member import Member

    groups: dict[object, list[PathArgument]] = {}
    for argument in arguments:
        groups.setdefault(argument.name.casefold() or (argument.is_published and argument), []).append(argument)
    members = []
    for first, *others in groups.values():
        paths = [argument.path for argument in (first, *others)]
        if others and any(argument.is_published for argument in (first, *others)):
            raise bad_argument(f"The name {first.name} is used twice. A snapshot or a URL needs a name of its own.")
        name = first.name or (None if first.is_published and len(groups) > 1 else "")
        if first.is_url:
            from mdsel_ext.sources.web.address import parse_address

            address = parse_address(first.path)
            members.append(Member(name, address.url, True, partial(_open_url, address, cache, reading)))
        elif first.is_published:
            members.append(Member(name, first.path, True, partial(_open_snapshot, first.path, cache, reading)))
        else:
            members.append(Member(name, ", ".join(paths), False, partial(FileSource, paths, cache, reading)))
    return members


def _open_url(address: "WebAddress", cache: Cache, reading: ReadOptions) -> PageSource:
    from mdsel_ext.sources.web.opening import open_url

    return open_url(address, cache, reading)


def _open_snapshot(path: str, cache: Cache, reading: ReadOptions) -> PageSource:
    from mdsel_ext.sources.failed import FailedSource
    from mdsel_ext.sources.snapshot.source import SnapshotSource
    from mdsel_ext.sources.snapshot.store import FolderStore

    (folder, name), reopen = os.path.split(path), partial(_open_snapshot, path, cache, reading)
    try:
        return SnapshotSource(FolderStore(folder), name, cache, reading, reopen)
    except MdselError as error:
        return FailedSource(error, reopen)
