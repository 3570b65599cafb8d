"""Downloading a site's files through the cache, and answering from the cache while the host is down.

"Validators" are the request headers, such as `If-None-Match`, that ask for a file only if it differs from the cached
copy. An "edition" is a digest of the files that list a site's pages. A page is fetched again when the edition changes.
"""

import json
import re
import time
import zlib
from collections import defaultdict
from collections.abc import Callable
from threading import Lock
from typing import NamedTuple, Self

from mdsel_ext.cancellation import holding
from mdsel_ext.dependencies import InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error
from mdsel_ext.sources.cache import Cache
from mdsel_ext.sources.snapshot.manifest import is_html
from mdsel_ext.sources.web.address import is_in_folder
from mdsel_ext.sources.web.client import Unavailable, WebClient
from mdsel_ext.sources.web.replies import WebReply, describe_status, timestamp_of
from mdsel_ext.text.hashing import digest

FRESH_SECONDS = 3_600  # How long a page is used without asking the host, if the edition stays the same.
PAGE_INSTEAD = 0  # The status that is recorded if a host answers with an error page in place of a missing file.
NO_LOGIN_FORMS = "mdsel can log in only with HTTP Basic authentication."
_FORMAT = 1  # Raise this when the fields of Download change. Downloads outlast an upgrade, to be of use in an outage.
_BY_TAG, _BY_DATE = "If-None-Match", "If-Modified-Since"


class Download(NamedTuple):
    """A host's answer for one file, as the cache keeps it."""

    status: int
    path: str  # The file's path after any redirects that were followed.
    location: str  # The URL of a redirect that was not followed, or "".
    content_type: str
    validators: dict[str, str]
    edition: str | None
    time: float  # When the host last gave or confirmed this answer.
    modified: float  # The latest time at which the host has said that the file was modified, or 0.
    body: bytes

    @classmethod
    def of(cls, reply: WebReply, edition: str | None = None, copy: "Download | None" = None) -> Self:
        """Return the download for a reply. `copy` is the one that it replaces."""
        validators = _validators_of(reply, may_use_date=edition is None) if reply.status == 200 else {}
        content_type = reply.headers.get("content-type", "")
        times = time.time(), _modified(reply, copy)
        return cls(reply.status, reply.path, reply.location, content_type, validators, edition, *times, reply.body)

    @property
    def is_found(self) -> bool:
        return self.status == 200

    @property
    def is_missing(self) -> bool:
        """Whether the host says that there is no such file, and does not merely refuse or redirect the request."""
        return self.status in (404, 410, PAGE_INSTEAD)

    @property
    def fingerprint(self) -> str:
        """A value that changes when the file does, or "" if it is not found.

        It covers the file's time, because MkDocs writes the same sitemap in every build of one day.
        """
        return f"{digest(self.body)} {self.modified}" if self.is_found else ""

    def problem(self) -> str:
        """Return a clause that says why the file was not found."""
        if self.status == PAGE_INSTEAD:
            what = "an HTML page" if is_html(self.body) else "another kind of file"
            return f"the server answered with {what}, as some do for any file that they do not have"
        return f"the server redirects to {self.location}" if self.location else describe_status(self.status)


class Downloads:
    """The files of one site during one reading of it. Any thread may use it.

    Attributes:
        expires: The time at which the first of the pages that were returned should be fetched again.
        page_for_missing: The page with which the host answers for any missing file, if it has been seen to do that.
        refuses_missing: Whether the host has been seen to answer 403 for a missing file, as S3 does.
        doubtful: The paths of the pages that may have been cut off. They are used, but not cached.
    """

    def __init__(self, client: WebClient, cache: Cache) -> None:
        self.client, self.cache = client, cache
        self.expires = time.time() + FRESH_SECONDS
        self.page_for_missing = b""
        self.refuses_missing = False
        self.doubtful: set[str] = set()
        self._locks: dict[str, Lock] = defaultdict(Lock)
        self._outage: tuple[float, MdselError] | None = None  # The time of the oldest copy that replaced a download.

    def key(self, name: str) -> str:
        """Return the cache key for something of this site. Each user has other keys, but no key has a password."""
        address = self.client.address
        return digest(f"download {_FORMAT} {address.origin} {address.login and address.login[0]!r} {name}")

    @property
    def warnings(self) -> list[str]:
        """A warning if a cached copy was used because the host failed."""
        if self._outage is None:
            return []
        moment, error = self._outage
        date = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(moment))
        return [f"{error.message} The cached copy from {date} was used instead, and may be out of date."]

    def fetch(
        self,
        path: str,
        may_follow: Callable[[str], bool],
        check: Callable[[Download], object] = bool,
        edition: str | None = None,
        is_page: bool = False,
    ) -> Download:
        """Return the host's answer for a path, or the cached answer if the host fails.

        `check` raises an error if a file is damaged, and the file is then not cached. A listed file has an `edition`,
        and its cached copy is used without a request while it is fresh. Only a file that `is_page` may be HTML, and it
        is downloaded only if it is text. `may_follow` says whether to follow a redirect to a path.
        """
        with holding(self._locks[path]):  # A thread that wants the same file waits, and then finds it in the cache.
            copy = self._cached(path)
            is_of_edition = copy and copy.is_found and edition is not None and copy.edition == edition
            if copy and is_of_edition and self.is_fresh(copy.time):
                return copy
            try:
                download = self._download(path, may_follow, copy, edition, is_page)
            except Unavailable as error:
                if copy is None:
                    raise
                self._outage = min(copy.time, self._outage[0]) if self._outage else copy.time, error
                return copy
            if download.is_found and not is_page and _is_stand_in(download):
                download = download._replace(status=PAGE_INSTEAD, validators={})
            if download.is_found:
                check(download)
            # A refusal or an error page may be temporary, so it does not replace a good copy.
            is_better = download.status in (200, 404, 410) or not (copy and copy.is_found)
            if is_better and download.path not in self.doubtful:
                self._save(path, download)
            return download

    def is_fresh(self, moment: float) -> bool:
        """Return whether what was fetched at this time may still be used. If so, it counts towards `expires`."""
        if 0 <= time.time() - moment < FRESH_SECONDS:
            self.expires = min(self.expires, moment + FRESH_SECONDS)
            return True
        return False

    def optional(self, path: str, folder: str, check: Callable[[Download], object] = bool) -> Download:
        """Return the answer for a file that a site may lack, such as llms.txt. It need not be found.

        Some hosts redirect every missing file to one page, so only a redirect that keeps the file's name may leave
        `folder`.
        """
        name = "/" + path.rpartition("/")[2]
        download = self.fetch(path, lambda target: is_in_folder(target, folder) or target.endswith(name), check)
        if download.status == PAGE_INSTEAD and download.path == path:
            self.page_for_missing = download.body
        self.refuses_missing |= download.status == 403
        return download

    def not_found(self, path: str, download: Download) -> MdselError:
        """Return the error for a file that is needed and was not found. The caller may add advice to a 404."""
        url = self.client.url_of(path)
        if download.location:
            where = "another origin" if self.client.path_of(download.location) is None else "another folder"
            problem = f"the server redirects to {where}, {download.location}. To read a site there, pass its URL."
            return file_error("FETCH_FAILED", url, f"{problem} If it is a login page, note that {NO_LOGIN_FORMS}")
        if download.is_missing:
            return file_error("FILE_NOT_FOUND", url, f"{download.problem()}.")
        advice = "Check the URL, and that the site can be read without logging in."
        return file_error("FETCH_FAILED", url, f"{download.problem()}. {advice}")

    def forget_validators(self, path: str) -> None:
        """Make the next request download a file, even if the host would call it unchanged."""
        if copy := self._cached(path):
            self._save(path, copy._replace(validators={}))

    def _download(
        self, path: str, may_follow: Callable[[str], bool], copy: Download | None, edition: str | None, is_page: bool
    ) -> Download:
        """Ask the host for a file, unless it confirms that the cached copy is still right."""
        validators = copy.validators if copy else {}
        reply = self.client.get(path, validators, may_follow, is_page)
        if copy and validators and reply.status == 304:
            if reply.path == copy.path and not self._was_rolled_back(copy):
                return copy._replace(edition=edition, time=time.time(), modified=_modified(reply, copy))
            reply = self.client.get(path, {}, may_follow, is_page)
        if is_page and reply.may_be_cut_off():
            self.doubtful.add(reply.path)
        else:
            self.doubtful.discard(reply.path)
        return Download.of(reply, edition, copy)

    def _was_rolled_back(self, copy: Download) -> bool:
        """Return whether a file that the server reported as not modified has in fact been replaced by an older one.

        A server that is asked only by date answers "not modified" for an older file too.
        """
        date = copy.validators.get(_BY_DATE)
        return bool(date and self.client.request("HEAD", copy.path, {}).headers.get("last-modified", date) != date)

    def _cached(self, path: str) -> Download | None:
        packed = self.cache.get(self.key(path), InputWatch())
        if packed is None:
            return None
        fields, _, body = zlib.decompress(packed).partition(b"\n")
        return Download(*json.loads(fields), body=body)  # type: ignore[misc]

    def _save(self, path: str, download: Download) -> None:
        """Cache a download as one line of JSON, followed by its body."""
        packed = zlib.compress(json.dumps(download[:-1]).encode() + b"\n" + download.body, 1)
        self.cache.put(self.key(path), {}, packed)
        self.cache.flush()


def _modified(reply: WebReply, copy: Download | None) -> float:
    """Return the latest time at which a file is known to have been modified.

    A file that is made for each request always has the present time, which says nothing. An earlier time than the known
    one comes from another of the site's servers.
    """
    date = reply.headers.get("last-modified", "")
    if copy and copy.is_found:
        return copy.modified if date == reply.headers.get("date") else max(copy.modified, timestamp_of(date))
    return timestamp_of(date)


def _is_stand_in(download: Download) -> bool:
    """Return whether a host has answered with something other than the JSON, XML or text that was asked for."""
    is_no_json = download.path.lower().endswith(".json") and not re.match(rb"(?:\xef\xbb\xbf)?\s*\{", download.body)
    return is_no_json or is_html(download.body)


def _validators_of(reply: WebReply, may_use_date: bool) -> dict[str, str]:
    """Return the header with which to ask whether a file has changed, or none if there is no reliable one.

    Asking by date costs a second request, which is not worth it for a page. A file that was modified in the second in
    which it was sent may be modified again without getting a new date.
    """
    if tag := reply.headers.get("etag"):
        return {_BY_TAG: tag} if tag.isascii() else {}
    date = reply.headers.get("last-modified")
    return {_BY_DATE: date} if may_use_date and date and date.isascii() and date != reply.headers.get("date") else {}
