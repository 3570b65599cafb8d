"""Fetching the files of a published site over HTTP."""

import json
import time
import zlib
from urllib.parse import quote

import httpx

from mdsel_ext import limits
from mdsel_ext._version import __version__
from mdsel_ext.dependencies import InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.files import check_size, file_error
from mdsel_ext.sources.cache import Cache
from mdsel_ext.sources.snapshot.store import Store
from mdsel_ext.text.hashing import digest as digest_of

_MAX_REDIRECTS = 5
# For each validator in a response, this has the request header that sends it back.
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class WebStore(Store):
    """A published site on a web server. Requests stay on one origin, have time and size limits, and are cached."""

    def __init__(self, folder: str, cache: Cache) -> None:
        self.url = self._folder = folder
        self._cache = cache
        self._seconds = limits.fetch_seconds()
        headers = {"User-Agent": f"mdsel/{__version__}", "Accept-Encoding": "gzip"}
        self._client = httpx.Client(headers=headers, timeout=self._seconds)

    def __del__(self) -> None:
        if client := getattr(self, "_client", None):
            client.close()

    def display_path(self, name: str) -> str:
        return self._folder + quote(name)

    def read(self, name: str, digest: str | None = None) -> bytes:
        url = self.display_path(name)
        conditions, copy = self._cached_copy(url)
        if copy is not None and digest and digest_of(copy, len(digest)) == digest:
            return copy
        try:
            fetched = self._fetch(url, {} if digest else conditions)
        except httpx.TimeoutException:
            problem = f"the download did not finish within {self._seconds} s. Set $MDSEL_TIMEOUT to wait longer."
            raise _fetch_error(url, problem) from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise _fetch_error(url, f"the request failed ({error}). Check the URL and the connection.") from None
        if fetched is None:
            return copy or b""
        self._save_copy(url, *fetched)
        return fetched[1]

    def forget(self, name: str) -> None:
        self._save_copy(self.display_path(name), {}, b"")

    def _cached_copy(self, url: str) -> tuple[dict[str, str], bytes | None]:
        """Return the request headers that revalidate a URL's cached copy, and the copy, or None if there is none."""
        packed = self._cache.get(digest_of(url), InputWatch())
        if packed is None:
            return {}, None
        conditions, _, body = zlib.decompress(packed).partition(b"\n")
        return json.loads(conditions), body

    def _save_copy(self, url: str, conditions: dict[str, str], body: bytes) -> None:
        """Cache the body of a URL, with the request headers that revalidate it."""
        self._cache.put(digest_of(url), {}, zlib.compress(json.dumps(conditions).encode() + b"\n" + body, 1))
        self._cache.flush()

    def _fetch(self, url: str, conditions: dict[str, str]) -> tuple[dict[str, str], bytes] | None:
        """Download a URL, following redirects within its origin. `conditions` are headers for a conditional request.

        Return the headers for the next conditional request and the body, or None if the file has not changed.
        """
        deadline, first = time.monotonic() + self._seconds, httpx.URL(url)
        location = first
        for _ in range(_MAX_REDIRECTS + 1):
            with self._client.stream("GET", location, headers=conditions) as reply:
                if reply.status_code == httpx.codes.NOT_MODIFIED and conditions:
                    return self._fetch(url, {}) if self._was_rolled_back(location, conditions) else None
                if not reply.has_redirect_location:
                    headers = {key: reply.headers[name] for name, key in _VALIDATORS.items() if name in reply.headers}
                    return headers, _read_body(url, reply, deadline)
                location = location.join(reply.headers["location"])
            if (location.scheme, location.host, location.port) != (first.scheme, first.host, first.port):
                problem = f"the server redirects to another origin, {location}. Pass that URL if you want to read it."
                raise _fetch_error(url, problem)
        raise _fetch_error(url, f"the server redirects more than {_MAX_REDIRECTS} times.")

    def _was_rolled_back(self, url: httpx.URL, conditions: dict[str, str]) -> bool:
        """Return whether a file that the server reported as not modified has in fact been replaced by an older one.

        A server that is asked only by date answers "not modified" for an older file too.
        """
        if _VALIDATORS["etag"] in conditions:
            return False
        date = conditions[_VALIDATORS["last-modified"]]
        return bool(self._client.head(url).headers.get("last-modified", date) != date)


def _read_body(url: str, reply: httpx.Response, deadline: float) -> bytes:
    """Return the body of a successful response, within the size limit and the deadline, or raise an error."""
    if reply.status_code != httpx.codes.OK:
        code = "FILE_NOT_FOUND" if reply.status_code in (httpx.codes.NOT_FOUND, httpx.codes.GONE) else "FETCH_FAILED"
        raise file_error(code, url, f"the server answered {reply.status_code} {reply.reason_phrase}.")
    if len(reply.headers.get_list("content-encoding", split_commas=True)) > 1:
        raise _fetch_error(url, "the response is compressed more than once, which mdsel does not accept.")
    if (length := reply.headers.get("content-length", "")).isdecimal():
        check_size(int(length), url, limits.SNAPSHOT_BYTES)
    body = bytearray()
    for part in reply.iter_bytes():
        body += part
        check_size(len(body), url, limits.SNAPSHOT_BYTES)
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("too slow")
    return bytes(body)


def _fetch_error(url: str, problem: str) -> MdselError:
    return file_error("FETCH_FAILED", url, problem)
