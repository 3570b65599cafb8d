"""Making polite requests to one origin: a few at a time, more slowly if the host asks, and none once it is down."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from threading import Lock
from urllib.parse import urljoin, urlsplit

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception

from mdsel_ext import limits
from mdsel_ext.cancellation import holding, sleep
from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error
from mdsel_ext.passwords import without_passwords
from mdsel_ext.sources.web.address import WebAddress, normal_path, origin_of
from mdsel_ext.sources.web.pace import LONGEST_PAUSE, REQUESTS_AT_ONCE, pace_of
from mdsel_ext.sources.web.replies import WebReply, describe_status, read_body, retry_after
from mdsel_ext.sources.web.settings import connection_advice, new_http_client

MAX_REDIRECTS = 5
TOO_MANY_REDIRECTS = (
    f"the server redirects more than {MAX_REDIRECTS} times. "
    "Pass the site's final URL, or check the server for a redirect loop."
)

_BUSY = (429, 502, 503, 504)  # The statuses after which a request is repeated.
_ATTEMPTS = 4
_ATTEMPTS_WHILE_OTHERS_SUCCEED = 10  # A host that limits the rate may refuse the same request several times by chance.
_FIRST_PAUSE = 0.25  # The seconds before a second attempt. Each later pause is twice as long.
# A host that has answered before is down after this many requests in a row have failed for good. A few pages of a
# working site may have an error of their own, and such an answer comes at once, so the limit for those is higher.
_CONNECTION_FAILURES, _BUSY_ANSWERS, _ERROR_ANSWERS = 3, REQUESTS_AT_ONCE, 20
_LOGIN_ADVICE = "If the site needs a login, put USER:PASSWORD@ before the host in its URL."
_PAUSE_AFTER_TIMEOUT = 60  # The seconds before a running server tries a silent host again.
_READ_THE_DOCS_INTERVAL = 0.26  # Read the Docs asks for fewer than four requests a second.


class Unavailable(MdselError):
    """An error for a request that failed for a reason that may pass. A cached copy may be used in its place."""

    def __init__(self, url: str, cause: str, advice: str) -> None:
        super().__init__("FETCH_FAILED", f"{url}: {cause}. {advice}", file=url)


class _FailedAttempt(Exception):
    """One unsuccessful request.

    `limit` is the number of failures in a row at which this one means that the host is down. `pause` is the number of
    seconds for which the host should then be left alone.
    """

    def __init__(
        self, cause: str, advice: str, may_repeat: bool, limit: int = _CONNECTION_FAILURES, pause: float = 0
    ) -> None:
        self.cause, self.advice, self.may_repeat, self.limit, self.pause = cause, advice, may_repeat, limit, pause


class WebClient:
    """The requests to one site. Any thread may use it.

    Attributes:
        origin: The site's origin. It changes if the host redirects from HTTP to HTTPS.
    """

    def __init__(self, address: WebAddress) -> None:
        self.address, self.origin = address, address.origin
        self._seconds = limits.fetch_seconds()
        self.pace, self._lock = pace_of(address.origin), Lock()
        self._answers = 0  # How many requests have been answered.
        self._failures_in_a_row = 0
        self._outage: _FailedAttempt | None = None  # Why the host is down, if it is.
        self._outage_end = 0.0
        self._was_down = False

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

    def try_again(self) -> None:
        """Allow requests to a host that was down, unless it was silent or asked for a pause only a short while ago."""
        if self._failures_in_a_row and time.monotonic() >= self._outage_end:
            self._outage, self._failures_in_a_row, self._answers, self._was_down = None, 0, 0, True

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
        with holding(self.pace.slots):
            answers_before = self._answers

            def is_hopeless(state: RetryCallState) -> bool:
                if self._was_down and not self._answers:  # A server's calls should not each wait for the same outage.
                    return True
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
            if self._outage is None and (self._failures_in_a_row >= failure.limit or not self._answers):
                self._outage, self._outage_end = failure, time.monotonic() + failure.pause
            if self._outage:
                return Unavailable(self.address.url, self._outage.cause, self._outage.advice)
        return Unavailable(self.url_of(path), failure.cause, failure.advice)

    def _attempt(self, method: str, path: str, headers: Mapping[str, str], only_text: bool) -> WebReply:
        """Make one request. Raise _FailedAttempt if the host or the connection fails."""
        if not self._outage:
            self.pace.wait_for_turn()
        if outage := self._outage:
            raise _FailedAttempt(outage.cause, outage.advice, may_repeat=False)
        url, deadline = self.url_of(path), time.monotonic() + self._seconds
        try:
            with self._http.stream(method, self.origin + path, headers=headers) as response:
                self._check_status(url, response)
                body = read_body(url, response, deadline, only_text)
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
            self.pace.slow_down(_READ_THE_DOCS_INTERVAL)
        try:
            location = urljoin(url, response.headers["location"]) if response.has_redirect_location else ""
        except ValueError:
            raise file_error("FETCH_FAILED", url, "the server redirects to something that is not a URL.") from None
        return WebReply(response.status_code, path.partition("?")[0], response.headers, body, location)

    def _check_status(self, url: str, response: httpx.Response) -> None:
        """Raise an error if a response says that the host has failed, or that a login is needed."""
        status, cause = response.status_code, describe_status(response.status_code)
        # The login may be for the site's folder only. A robots.txt that is not public forbids nothing.
        if status == httpx.codes.UNAUTHORIZED and not url.endswith("/robots.txt"):
            advice = "Check the user name and the password." if self.address.login else _LOGIN_ADVICE
            raise file_error("FETCH_FAILED", url, f"{cause}. {advice}")
        if status == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
            raise _FailedAttempt("the proxy wants a login", connection_advice(self.origin), may_repeat=False)
        if status in _BUSY or response.is_server_error:
            pause = retry_after(response)
            if pause > LONGEST_PAUSE:
                raise _FailedAttempt(
                    cause, f"It asks to try again in {pause:.0f} s.", may_repeat=False, limit=1, pause=pause
                )
            self.pace.pause(pause)
            is_busy = status in _BUSY
            raise _FailedAttempt(cause, "Try again later.", is_busy, _BUSY_ANSWERS if is_busy else _ERROR_ANSWERS)
