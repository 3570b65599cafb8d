"""`links`: the links, images and embeds, with where each leads."""

from collections.abc import Mapping
from typing import Any

from mdsel_ext.linking.survey import LinkSurvey, unverified_warnings
from mdsel_ext.operations.reply import Reply
from mdsel_ext.selectors.lookup import Pages
from mdsel_ext.sources.protocol import PageSource


def run(source: PageSource, *, to: str | None = None, from_: str | None = None, pages: Pages | None = None) -> Reply:
    """A server may look in only some `pages`."""
    followed = LinkSurvey(source).links(pages, to, from_)
    links = [link.data() for link in followed]
    reply = Reply({"links": links}, lambda: "\n".join(map(as_text, links)), unverified_warnings(followed))
    reply.done = source.readable() if source.errors else []
    return reply


def as_text(link: Mapping[str, Any]) -> str:
    status = "unverified" if link.get("unverified") else link["status"]
    leads_to = f" -> {link['to']}" if "to" in link else ""
    return f"{link['file']}:{link['line']}: {status} {link['kind']} {link['url']}{leads_to}"
