"""Reading a host's response within the limits on size and time."""

import gzip
import io
import re
import time
import zlib
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import httpx

from mdsel_ext import limits
from mdsel_ext.cancellation import check_cancelled
from mdsel_ext.files import check_size, file_error


class WebReply(NamedTuple):
    """A host's answer to a request, after any redirects that were followed."""

    status: int
    path: str
    headers: httpx.Headers
    body: bytes = b""
    location: str = ""  # The full URL of a redirect that was not followed.

    def may_be_cut_off(self) -> bool:
        """Return whether this is an HTML page that is empty, or that has no end while nothing states its length."""
        if self.status != httpx.codes.OK or "html" not in self.headers.get("content-type", ""):
            return False
        has_length = any(name in self.headers for name in ("content-length", "transfer-encoding", "content-encoding"))
        is_open = not has_length and re.search(rb"(?i)<html", self.body) and not re.search(rb"(?i)</html", self.body)
        return bool(is_open or not self.body)


def describe_status(status: int) -> str:
    """Return a clause for messages, such as "the server answered 404 Not Found"."""
    return f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".rstrip()


def retry_after(response: httpx.Response) -> float:
    """Return the seconds that the header `Retry-After` asks for. It has either their number or a date."""
    value = response.headers.get("retry-after", "")
    return float(value) if value.isascii() and value.isdecimal() else max(timestamp_of(value) - time.time(), 0)


def timestamp_of(date: str) -> float:
    """Return the time that a header's date stands for, or 0 if it is not a date."""
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(date).timestamp()
    return 0


def read_body(url: str, response: httpx.Response, deadline: float, only_text: bool) -> bytes:
    """Return the body of a successful response, within the size limit and the deadline. Any other has none.

    With `only_text`, the body of an image, an archive or the like is not downloaded either.
    """
    is_text = response.headers.get("content-type", "text/").lower().startswith(("text/", "application/xhtml"))
    if response.status_code != httpx.codes.OK or (only_text and not is_text) or response.request.method == "HEAD":
        return b""
    encodings = response.headers.get_list("content-encoding", split_commas=True)
    if len(encodings) > 1:
        problem = "the response is compressed more than once, which mdsel does not accept."
        raise file_error("FETCH_FAILED", url, f"{problem} Correct the server's settings, or pass a local copy.")
    if (length := response.headers.get("content-length", "")).isdecimal():
        check_size(int(length), url, limits.SNAPSHOT_BYTES)
    body, is_gzip = bytearray(), encodings == ["gzip"]  # httpx would not notice that a gzip stream is cut off.
    for part in response.iter_raw() if is_gzip else response.iter_bytes():
        body += part
        check_size(len(body), url, limits.SNAPSHOT_BYTES)
        check_cancelled()
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("too slow")
    try:
        return unzipped(bytes(body), url) if is_gzip else bytes(body)
    except ValueError as error:
        raise httpx.RemoteProtocolError(str(error)) from None


def unzipped(data: bytes, url: str) -> bytes:
    """Decompress gzip data within the size limit. Raise ValueError if it is damaged or cut off."""
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.SNAPSHOT_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(str(error)) from None
    check_size(len(content), url, limits.SNAPSHOT_BYTES)
    return content
