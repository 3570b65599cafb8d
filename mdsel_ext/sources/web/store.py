"""The files of a snapshot on a web server. `Store` documents the public methods."""

import zlib
from collections.abc import Callable
from urllib.parse import quote

from mdsel_ext.dependencies import InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.sources.snapshot.store import Store
from mdsel_ext.sources.web.downloads import Download, Downloads
from mdsel_ext.text.hashing import digest as digest_of


class WebStore(Store):
    """A published site in one folder of a web server."""

    def __init__(self, downloads: Downloads, folder: str) -> None:
        self._downloads, self._client, self._cache = downloads, downloads.client, downloads.cache
        self._folder = folder

    @property
    def url(self) -> str:
        return self._client.url_of(self._folder)

    @property
    def warnings(self) -> list[str]:
        return self._downloads.warnings

    def display_path(self, name: str) -> str:
        return self.url + quote(name)

    def read_index(self, name: str, check: Callable[[bytes], object]) -> bytes:
        self._client.try_again()
        path = self._folder + quote(name)
        download = self._downloads.optional(path, self._folder, lambda download: check(download.body))
        if download.location.endswith(f"/{quote(name)}"):  # The site has moved to another origin.
            raise self._downloads.not_found(path, download)
        if not download.is_found:
            message = f"{self.display_path(name)}: {download.problem()}."
            raise MdselError("FILE_NOT_FOUND", message, file=self.display_path(name))
        return download.body

    def must_download(self, name: str, digest: str) -> bool:
        return not self._cache.has(self._downloads.key(digest))

    def read(self, name: str, digest: str) -> bytes:
        # A file is cached by its digest, so a damaged copy is never stored, and a stored one is never out of date.
        if packed := self._cache.get(self._downloads.key(digest), InputWatch()):
            return zlib.decompress(packed)
        path = self._folder + quote(name)
        reply = self._client.get(path, {}, may_follow=lambda target: True)
        if reply.status != 200:
            raise self._downloads.not_found(path, Download.of(reply))
        if digest_of(reply.body, len(digest)) == digest:
            self._cache.put(self._downloads.key(digest), {}, zlib.compress(reply.body, 1))
            self._cache.flush()
        return reply.body

    def forget(self, name: str) -> None:
        self._downloads.forget_validators(self._folder + quote(name))
