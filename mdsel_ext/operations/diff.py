"""The `diff` operation."""

from mdsel_ext.diffing.compare import as_data, compare
from mdsel_ext.diffing.revisions import sides_in_git
from mdsel_ext.diffing.sides import DiffSide
from mdsel_ext.diffing.word_diff import word_diff
from mdsel_ext.errors import bad_argument
from mdsel_ext.notices.pages import GitHubNotice
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.opening import Opener


def run(opener: Opener, *, old: str | None, new: str | None, git: str | None) -> Reply:
    """List the nodes that were added, removed, changed or moved between two paths or git revisions.

    `git` is REV..REV, REV...REV, or one REV to compare with the working tree. With it, `old` is the path whose two
    versions are compared, and `new` must be None.
    """
    if git is not None and new is None:
        with sides_in_git(opener, git, old or ".") as sides:
            return _compare_sides(*sides)
    if git is not None or old is None or new is None:
        raise bad_argument("diff needs either OLD and NEW, or --git REV with at most one PATH.")
    return _compare_sides(DiffSide(opener.open([old])), DiffSide(opener.open([new])))


def _compare_sides(before: DiffSide, after: DiffSide) -> Reply:
    """Return a reply with the differences, and with the errors and warnings of both sides."""
    old, new = before.source, after.source
    reply = Reply()
    # A side that failed to open has no roots. Comparing would then show every page of the other as added or removed.
    if old.roots and new.roots:
        skipped = before.left_out | after.left_out
        changes = compare(old, new, skipped)
        reply = Reply(as_data(changes), lambda: word_diff(changes))
        notice = GitHubNotice(change.sides[-1] for change in changes.nodes)
        reply.warnings = [before.git_style(after.git_style(warning)) for warning in notice.warnings()]
        if before.has_errors or after.has_errors:
            reply.done = sorted({*old.readable(), *new.readable()} - old.unreadable() - new.unreadable() - skipped)
            if not (changes.nodes or changes.nav):
                reply.text = lambda: "No differences in the pages that could be read."
    for side in (after, before):  # Each call inserts at the front, so the old side's problems come first.
        reply.add_problems(*side.problems())
    return reply
