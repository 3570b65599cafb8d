"""Making polite requests to one origin: a few at a time, more slowly if the host asks, and none once it is down."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from threading import Lock, Semaphore
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception

from mdsel_ext import limits
from mdsel_ext.cancellation import check_cancelled, holding, sleep
from mdsel_ext.errors import MdselError
from mdsel_ext.files import check_size, file_error
from mdsel_ext.passwords import without_passwords
from mdsel_ext.sources.web.address import WebAddress, normal_path, origin_of
from mdsel_ext.sources.web.settings import connection_advice, new_http_client

MAX_REDIRECTS = 5
TOO_MANY_REDIRECTS = (
    f"the server redirects more than {MAX_REDIRECTS} times. "
    "Pass the site's final URL, or check the server for a redirect loop."
)

_REQUESTS_AT_ONCE = 6  # This is what browsers allow themselves.
_BUSY = (429, 502, 503, 504)  # The statuses after which a request is repeated.
_ATTEMPTS = 4
_ATTEMPTS_WHILE_OTHERS_SUCCEED = 10  # A host that limits the rate may refuse the same request several times by chance.
_FIRST_PAUSE = 0.25  # The seconds before a second attempt. Each later pause is twice as long.
_LONGEST_PAUSE = 60  # If `Retry-After` asks for more seconds than this, the host counts as down for that long.
_FAILURES_IN_A_ROW = 3  # A host that has answered before is down after this many requests have failed for good.
_PAUSE_AFTER_TIMEOUT = 60  # The seconds before a running server tries a silent host again.
_READ_THE_DOCS_INTERVAL = 0.26  # Read the Docs asks for fewer than four requests a second.


class WebReply(NamedTuple):
    """A host's answer to a request, after any redirects that were followed."""

    status: int
    path: str
    headers: httpx.Headers
    body: bytes = b""
    location: str = ""  # The full URL of a redirect that was not followed.


class Unavailable(MdselError):
    """An error for a request that failed for a reason that may pass. A cached copy may be used in its place."""

    def __init__(self, url: str, cause: str, advice: str) -> None:
        super().__init__("FETCH_FAILED", f"{url}: {cause}. {advice}", file=url)


class _FailedAttempt(Exception):
    """One unsuccessful request. `pause` is the number of seconds for which the host should then be left alone."""

    def __init__(self, cause: str, advice: str, may_repeat: bool, pause: float = 0) -> None:
        self.cause, self.advice, self.may_repeat, self.pause = cause, advice, may_repeat, pause


class WebClient:
    """The requests to one site. Any thread may use it.

    Attributes:
        origin: The site's origin. It changes if the host redirects from HTTP to HTTPS.
    """

    def __init__(self, address: WebAddress) -> None:
        self.address, self.origin = address, address.origin
        self._seconds = limits.fetch_seconds()
        self._slots, self._lock = Semaphore(_REQUESTS_AT_ONCE), Lock()
        self._interval = 0.0  # The least time between the starts of two requests.
        self._next_start = 0.0  # No request starts before this time.
        self._answers = 0  # How many requests have been answered.
        self._failures_in_a_row = 0
        self._outage: _FailedAttempt | None = None  # Why the host is down, if it is.
        self._outage_end = 0.0

    def __del__(self) -> None:
        if "_http" in vars(self):
            self._http.close()

    @cached_property
    def _http(self) -> httpx.Client:
        return new_http_client(self.address, self._seconds)

    def url_of(self, path: str) -> str:
        """Return the full URL of a path, without any query, which may have a token in it."""
        return self.origin + path.partition("?")[0]

    def path_of(self, link: str, base: str = "/") -> str | None:
        """Return the path that a link in the file at the path `base` leads to, or None if it leads to another site.

        The scheme is ignored, because sites often link to themselves with the wrong one.
        """
        with suppress(ValueError):
            parts = urlsplit(urljoin(self.url_of(base), link.strip()))
            hosts = [origin.partition("://")[2] for origin in (self.origin, self.address.origin)]
            if parts.scheme in ("http", "https") and origin_of(parts).partition("://")[2] in hosts:
                return normal_path(parts.path)
        return None

    def slow_down(self, seconds: float) -> None:
        """Leave at least this much time between the starts of requests from now on."""
        with self._lock:
            self._next_start = max(self._next_start, time.monotonic() + seconds - self._interval)
            self._interval = max(self._interval, seconds)

    def try_again(self) -> None:
        """Allow requests to a host that was down, unless it was silent or asked for a pause only a short while ago."""
        if self._outage and time.monotonic() >= self._outage_end:
            self._outage, self._failures_in_a_row, self._answers = None, 0, 0

    def get(
        self, path: str, headers: Mapping[str, str], may_follow: Callable[[str], bool], only_text: bool = False
    ) -> WebReply:
        """Request a path, and follow each redirect to a path of this site that `may_follow` accepts.

        With `only_text`, the body of an image, an archive or the like is not downloaded. Raise Unavailable if the host
        fails, and MdselError if it wants a login or its answer is over a limit.
        """
        first = path
        for _ in range(MAX_REDIRECTS + 1):
            reply = self.request("GET", path, headers, only_text)
            if reply.location:
                self._note_upgrade(reply.location)
            target = self.path_of(reply.location) if reply.location else None
            if target is None or not (target == reply.path or may_follow(target)):
                return reply._replace(location=without_passwords(reply.location.partition("?")[0]))
            query = urlsplit(reply.location).query
            path = f"{target}?{query}" if query else target
        raise file_error("FETCH_FAILED", self.url_of(first), TOO_MANY_REDIRECTS)

    def _note_upgrade(self, location: str) -> None:
        """Use HTTPS from now on, if a redirect leads from HTTP to HTTPS on the same host."""
        with suppress(ValueError):
            old, new = urlsplit(self.origin), urlsplit(location)
            if (old.scheme, new.scheme, old.hostname) == ("http", "https", new.hostname):
                self.origin = origin_of(new)

    def request(self, method: str, path: str, headers: Mapping[str, str], only_text: bool = False) -> WebReply:
        """Make one request, and repeat it a few times if the host is busy or the connection breaks."""
        with holding(self._slots):
            answers_before = self._answers

            def is_hopeless(state: RetryCallState) -> bool:
                most = _ATTEMPTS if self._answers == answers_before else _ATTEMPTS_WHILE_OTHERS_SUCCEED
                return state.attempt_number >= most

            retrying = Retrying(
                retry=retry_if_exception(lambda error: isinstance(error, _FailedAttempt) and error.may_repeat),
                stop=is_hopeless,
                wait=lambda state: _FIRST_PAUSE * 2 ** min(state.attempt_number - 1, _ATTEMPTS - 2),
                sleep=sleep,
                reraise=True,
            )
            try:
                return retrying(self._attempt, method, path, headers, only_text)
            except _FailedAttempt as failure:
                raise self._give_up(path, failure) from None

    def _give_up(self, path: str, failure: _FailedAttempt) -> Unavailable:
        """Return the error for a request that failed for good. Once the host is down, all requests get the same one."""
        with self._lock:
            self._failures_in_a_row += 1
            is_down = self._failures_in_a_row >= _FAILURES_IN_A_ROW or failure.pause > _LONGEST_PAUSE
            if self._outage is None and (is_down or not self._answers):
                self._outage, self._outage_end = failure, time.monotonic() + failure.pause
            if self._outage:
                return Unavailable(self.address.url, self._outage.cause, self._outage.advice)
        return Unavailable(self.url_of(path), failure.cause, failure.advice)

    def _wait_for_turn(self) -> None:
        """Wait until a request may start. Raise _FailedAttempt if the host is down."""
        while True:
            with self._lock:
                if self._outage:
                    raise _FailedAttempt(self._outage.cause, self._outage.advice, may_repeat=False)
                now = time.monotonic()
                if now >= self._next_start:
                    self._next_start = now + self._interval
                    return
            sleep(self._next_start - now)

    def _attempt(self, method: str, path: str, headers: Mapping[str, str], only_text: bool) -> WebReply:
        """Make one request. Raise _FailedAttempt if the host or the connection fails."""
        self._wait_for_turn()
        url, deadline = self.url_of(path), time.monotonic() + self._seconds
        try:
            with self._http.stream(method, self.origin + path, headers=headers) as response:
                self._check_status(url, response)
                body = _read_body(url, response, deadline, only_text)
        except httpx.TimeoutException as error:
            advice = f"{connection_advice(self.origin)} " if isinstance(error, httpx.ConnectTimeout) else ""
            cause = f"the download did not finish within {self._seconds} s"
            advice += "Set $MDSEL_TIMEOUT to wait longer."
            raise _FailedAttempt(cause, advice, may_repeat=False, pause=_PAUSE_AFTER_TIMEOUT) from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            may_repeat = isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError) and "SSL" not in str(error)
            advice = connection_advice(self.origin, str(error))
            raise _FailedAttempt(f"the request failed ({error})", advice, may_repeat) from None
        with self._lock:
            self._answers, self._failures_in_a_row = self._answers + 1, 0
        if "x-rtd-project" in response.headers:
            self.slow_down(_READ_THE_DOCS_INTERVAL)
        location = urljoin(url, response.headers["location"]) if response.has_redirect_location else ""
        return WebReply(response.status_code, path.partition("?")[0], response.headers, body, location)

    def _check_status(self, url: str, response: httpx.Response) -> None:
        """Raise an error if a response says that the host has failed, or that a login is needed."""
        status, cause = response.status_code, describe_status(response.status_code)
        if status == httpx.codes.UNAUTHORIZED:
            advice = "Check the user name and the password." if self.address.login else _LOGIN_ADVICE
            raise file_error("FETCH_FAILED", url, f"{cause}. {advice}")
        if status == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
            raise _FailedAttempt("the proxy wants a login", connection_advice(self.origin), may_repeat=False)
        if status in _BUSY or response.is_server_error:
            pause = _retry_after(response.headers.get("retry-after", ""))
            if pause > _LONGEST_PAUSE:
                raise _FailedAttempt(cause, f"It asks to try again in {pause:.0f} s.", may_repeat=False, pause=pause)
            with self._lock:  # The pause applies to every request, and not just to this one.
                self._next_start = max(self._next_start, time.monotonic() + pause)
            raise _FailedAttempt(cause, "Try again later.", may_repeat=status in _BUSY)


_LOGIN_ADVICE = "If the site needs a login, put USER:PASSWORD@ before the host in its URL."


def describe_status(status: int) -> str:
    """Return a clause for messages, such as "the server answered 404 Not Found"."""
    return f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".rstrip()


def _retry_after(value: str) -> float:
    """Return the seconds that a `Retry-After` header asks for. It has either their number or a date."""
    with suppress(ValueError, OverflowError):
        return (
            float(int(value)) if value.isdecimal() else max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
        )
    return 0


def _read_body(url: str, response: httpx.Response, deadline: float, only_text: bool) -> bytes:
    """Return the body of a successful response, within the size limit and the deadline. Any other has none."""
    is_text = response.headers.get("content-type", "text/").lower().startswith(("text/", "application/xhtml"))
    if response.status_code != httpx.codes.OK or (only_text and not is_text) or response.request.method == "HEAD":
        return b""
    if len(response.headers.get_list("content-encoding", split_commas=True)) > 1:
        problem = "the response is compressed more than once, which mdsel does not accept."
        raise file_error("FETCH_FAILED", url, f"{problem} Correct the server's settings, or pass a local copy.")
    if (length := response.headers.get("content-length", "")).isdecimal():
        check_size(int(length), url, limits.SNAPSHOT_BYTES)
    body = bytearray()
    for part in response.iter_bytes():
        body += part
        check_size(len(body), url, limits.SNAPSHOT_BYTES)
        check_cancelled()
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("too slow")
    return bytes(body)
