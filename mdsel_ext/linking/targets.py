"""Where a link starts, and the result of following it."""

from collections.abc import Mapping
from typing import Final, Literal, NamedTuple

from mdsel_ext.linking.anchors import NodeRef
from mdsel_ext.model.page import BuiltLink
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.layout import Layout

LinkStatus = Literal["ok", "broken", "external"]
OK: Final = "ok"
BROKEN: Final = "broken"
EXTERNAL: Final = "external"
# How a link names its target: by the path of a source file, or by a URL of the built site.
BY_FILE, BY_URL = "file", "url"


class LinkOrigin(NamedTuple):
    """The page that contains a link, with its site."""

    site: SiteConfig
    file: str  # the page's path from the docs folder
    layout: Layout  # the site's mapping of files to URLs
    built_links: Mapping[tuple[str, str], BuiltLink] = {}  # what a snapshot knows of each link, by URL and syntax


class Target(NamedTuple):
    """The result of following a link."""

    status: LinkStatus
    file: str | None = None  # the path from the docs folder, which for a broken link may not exist
    named_by: str = BY_FILE  # BY_FILE or BY_URL
    node: NodeRef | None = None  # the node that the link leads to
    page: NodeRef | None = None  # the target page's document node, even if the anchor is missing
    problem: str | None = None  # why the link is broken or unverified, as a clause for a message
    is_unverified: bool = False  # whether only a build could show that the link works
    can_be_rewritten: bool = True  # False if the link has a template tag, or is relative to a URL that is unknown
    redirected_to: str | None = None  # the file at which the reader arrives, if there is a redirect on the way
    redirected_id: str | None = None  # the id at which the reader arrives, if an anchor redirect is on the way

    def broken(self, problem: str) -> "Target":
        return self._replace(status=BROKEN, problem=problem)

    def unverified(self, reason: str) -> "Target":
        return self._replace(is_unverified=True, problem=reason)
