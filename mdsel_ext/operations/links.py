"""The `links` operation."""

from collections.abc import Mapping
from typing import Any

from mdsel_ext.linking.survey import list_links, unverified_summary
from mdsel_ext.notices.links import link_warnings
from mdsel_ext.operations.reply import Reply
from mdsel_ext.selectors.lookup import Pages
from mdsel_ext.sources.protocol import PageSource


def run(source: PageSource, *, to: str | None = None, from_: str | None = None, pages: Pages | None = None) -> Reply:
    """List links, images and embeds with their targets.

    The selectors `to` and `from_` keep only the links that lead to a node or appear in one. The MCP server passes
    `pages` to list the links of only those pages.
    """
    followed = list_links(source, pages, to, from_)
    links = [link.data() for link in followed]
    unverified = [f"{link['file']}:{link['line']}" for link in links if link.get("unverified")]
    reply = Reply({"links": links}, lambda: "\n".join(map(as_text, links)), unverified_summary(unverified, source))
    reply.warnings += link_warnings(source, pages, to, from_)
    reply.done = source.readable() if source.errors else []  # Unreadable pages make this a partial success.
    return reply


def as_text(link: Mapping[str, Any]) -> str:
    """Format a link as `file:line: status kind url -> target`."""
    status = "unverified" if link.get("unverified") else link["status"]
    leads_to = f" -> {link['to']}" if "to" in link else ""
    return f"{link['file']}:{link['line']}: {status} {link['kind']} {link['url']}{leads_to}"
