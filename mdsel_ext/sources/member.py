"""One of the sources in a mix, which is opened only when it is needed. A namespace is a page's name in selectors."""

from collections.abc import Callable
from threading import Lock

from mdsel_ext.cancellation import holding
from mdsel_ext.sources.protocol import PageSource


class Member:
    """Some local paths, a snapshot or a URL. It lasts as long as a server does, while its source is replaced.

    Attributes:
        name: The first part of its namespaces. This is "" if the member has no name, and None if it will take its
            site's name, which is not known yet.
        label: Its paths or its URL, for messages.
        latest: Its source as it was last opened, or None if it has not been opened.
    """

    def __init__(self, name: str | None, label: str, is_published: bool, open: Callable[[], PageSource]) -> None:
        self.name, self.label, self.is_published = name, label, is_published
        self.latest: PageSource | None = None
        self._open = open
        self._lock = Lock()

    @property
    def is_remote(self) -> bool:
        return self.is_published and "://" in self.label

    def current(self) -> PageSource:
        """Open the source, or open it again if anything that it has read has changed."""
        with holding(self._lock):
            self.latest = self._open() if self.latest is None else self.latest.refreshed()
            return self.latest
