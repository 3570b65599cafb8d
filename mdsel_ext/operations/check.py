"""The `check` operation."""

from mdsel_ext.checking import verify
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.protocol import PageSource


def run(
    source: PageSource,
    *,
    selectors: str | None = None,
    update: bool = False,
    links: bool = False,
    unverified: bool = False,
    since: str | None = None,
) -> Reply:
    """Verify every embed, the selectors in the file `selectors`, and optionally links.

    With `update`, also rewrite the selectors whose content has moved or whose heading was renamed. With
    `unverified`, check links and list those that only a build can verify. With `since`, check the URLs of that old
    version, and let `update` keep the lost ones.
    """
    report = verify(source, selectors, update, links, unverified, since)
    reply = Reply({"checked": report.checked, "updated": report.updated})
    reply.done, reply.is_a_report = report.passed, True
    reply.unresolved = [error.selector for error in report.errors if error.selector]
    reply.add_problems(report.errors, report.warnings)
    summary = f"{report.checked} checked, {report.updated} updated, {len(reply.errors)} failed."
    reply.text = lambda: "\n".join([*map(str, reply.errors), summary])
    return reply
