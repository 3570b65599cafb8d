"""The `mv` command, whose arguments decide whether it moves a file or some text."""

from mdsel_ext.editing.change import PendingChange, make_change
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.editing.refactor.move import verified_move
from mdsel_ext.editing.sections.arguments import Side, names_a_section, needs_section
from mdsel_ext.editing.sections.move import verified_section_move
from mdsel_ext.editing.source_parts import part_with_paths
from mdsel_ext.errors import bad_argument
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.protocol import PageSource


def mv(pages: PageSource, old: str, new: str, *, before: bool, after: bool, keep_urls: bool, dry_run: bool) -> Outcome:
    """Move a file, a folder or a section, or merge a page into another, and update the references to it."""
    if before and after:
        raise bad_argument("Pass either --before or --after, and not both.")
    side: Side | None = "before" if before else "after" if after else None
    (pages, renaming), old, new = part_with_paths(pages, old, new)

    def build(source: FileSource) -> PendingChange:
        if len(source.roots) != 1:
            raise bad_argument("mv works in exactly one site or folder. Pass only one path after OLD and NEW.")
        if names_a_section(source, old, new):
            return verified_section_move(source, old, new, side, keep_urls)
        if side:
            raise needs_section(side, new)
        return verified_move(source, old, new, keep_urls)

    options = [f"--{name}" for name in (side, keep_urls and "keep-urls") if name]
    outcome = make_change(pages, ["mv", old, new, *options], dry_run, build)
    return outcome._replace(selector=outcome.selector and renaming.selector(outcome.selector))
