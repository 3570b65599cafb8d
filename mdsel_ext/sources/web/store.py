"""Fetching the files of a published site over HTTP.

`validators` are the request headers, such as `If-None-Match`, that ask for a file only if it differs from the cached
copy. An origin is a URL's scheme, host and port.
"""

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
# For each response header that identifies a file's version, this has the request header that sends it back.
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
        validators, copy = self._cached_copy(url)
        if copy is not None and digest and digest_of(copy, len(digest)) == digest:
            return copy
        try:
            # A cached copy with the wrong digest is of no use, even if the server would call it unchanged.
            fetched = self._fetch(url, {} if digest else validators)
        except httpx.TimeoutException:
            problem = f"the download did not finish within {self._seconds} s. Set $MDSEL_TIMEOUT to wait longer."
            raise _fetch_error(url, problem) from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise _fetch_error(url, f"the request failed ({error}). Check the URL and the connection.") from None
        if fetched is None:
            return copy or b""
        new_validators, body = fetched
        self._save_copy(url, new_validators, body)
        return body

    def forget(self, name: str) -> None:
        # The cache cannot delete. An empty copy without validators makes the next read download the file.
        self._save_copy(self.display_path(name), {}, b"")

    def _cached_copy(self, url: str) -> tuple[dict[str, str], bytes | None]:
        """Return the validators and the body of a URL's cached copy, or `({}, None)` if there is no copy."""
        packed = self._cache.get(digest_of(url), InputWatch())
        if packed is None:
            return {}, None
        validators, _, body = zlib.decompress(packed).partition(b"\n")
        return json.loads(validators), body

    def _save_copy(self, url: str, validators: dict[str, str], body: bytes) -> None:
        """Cache a URL's validators, as one line of JSON, followed by its body."""
        self._cache.put(digest_of(url), {}, zlib.compress(json.dumps(validators).encode() + b"\n" + body, 1))
        self._cache.flush()

    def _fetch(self, url: str, validators: dict[str, str]) -> tuple[dict[str, str], bytes] | None:
        """Download a URL, following redirects within its origin.

        Return the new validators and the body, or None if the file has not changed.
        """
        deadline = time.monotonic() + self._seconds
        location = first = httpx.URL(url)
        for _ in range(_MAX_REDIRECTS + 1):
            with self._client.stream("GET", location, headers=validators) as reply:
                if reply.status_code == httpx.codes.NOT_MODIFIED and validators:
                    return self._fetch(url, {}) if self._was_rolled_back(location, validators) else None
                if not reply.has_redirect_location:
                    return _validators_of(reply), _read_body(url, reply, deadline)
                location = location.join(reply.headers["location"])
            if (location.scheme, location.host, location.port) != (first.scheme, first.host, first.port):
                problem = f"the server redirects to another origin, {location}. To read the site there, pass its URL."
                raise _fetch_error(url, problem)
        problem = f"the server redirects more than {_MAX_REDIRECTS} times."
        raise _fetch_error(url, f"{problem} Pass the site's final URL, or check the server for a redirect loop.")

    def _was_rolled_back(self, url: httpx.URL, validators: dict[str, str]) -> bool:
        """Return whether a file that the server reported as not modified has in fact been replaced by an older one.

        A server that is asked only by date answers "not modified" for an older file too.
        """
        if _VALIDATORS["etag"] in validators:
            return False
        date = validators[_VALIDATORS["last-modified"]]
        return bool(self._client.head(url).headers.get("last-modified", date) != date)


def _validators_of(reply: httpx.Response) -> dict[str, str]:
    return {sent: reply.headers[received] for received, sent in _VALIDATORS.items() if received in reply.headers}


def _status_error(url: str, reply: httpx.Response) -> MdselError:
    """Return the error for an unsuccessful response. A missing file gets its advice from the code that wanted it."""
    problem = f"the server answered {reply.status_code} {reply.reason_phrase}."
    if reply.status_code in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
        return file_error("FILE_NOT_FOUND", url, problem)
    if reply.is_server_error or reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
        return _fetch_error(url, f"{problem} Try again later.")
    return _fetch_error(url, f"{problem} Check the URL, and that the site can be read without logging in.")


def _read_body(url: str, reply: httpx.Response, deadline: float) -> bytes:
    """Return the body of a successful response, within the size limit and the deadline, or raise an error."""
    if reply.status_code != httpx.codes.OK:
        raise _status_error(url, reply)
    if len(reply.headers.get_list("content-encoding", split_commas=True)) > 1:
        problem = "the response is compressed more than once, which mdsel does not accept."
        raise _fetch_error(url, f"{problem} Correct the server's settings, or pass the mdsel.json of a local copy.")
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
