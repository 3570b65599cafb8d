"""Verifying that each tag of include-markdown includes the same text. mdsel does not expand these tags itself."""

import os
from collections.abc import Iterable
from functools import cache

from mdsel_ext.editing.change import tree_of
from mdsel_ext.editing.inclusions import TagUse
from mdsel_ext.editing.verify.sites import SiteVersions, side_effect
from mdsel_ext.errors import MdselError
from mdsel_ext.files import decode, relative_path
from mdsel_ext.site.includes import Include, includes_in


def verify_include_tags(sites: SiteVersions, uses: Iterable[TagUse]) -> None:
    """Raise EDIT_SPILLS if a tag would find other files, or would no longer find its `start` or `end` in one."""
    change, disk = sites.change, sites.after.disk
    arrivals = list(filter(disk.is_file, map(change.moved, tree_of(change.move.old)))) if change.move else []
    old_text = cache(lambda path: _text_of(sites, path, is_new=False))
    new_text = cache(lambda path: _text_of(sites, change.moved(path), is_new=True))

    @cache
    def new_includes(path: str) -> dict[Include, Include]:
        """Pair a file's tags, unless an edit has added or removed some."""
        old, new = list(includes_in(old_text(path), sites.site)), list(includes_in(new_text(path), sites.new_site))
        return dict(zip(old, new, strict=True)) if len(old) == len(new) else {}

    for use in {(use.written_in, use.include): use for use in uses if use.paths}.values():
        include = new_includes(use.written_in).get(use.include, use.include)
        line = old_text(use.written_in).count("\n", 0, use.include.span[0]) + 1
        if change.move:
            wanted, written_in = list(map(change.moved, use.paths)), change.moved(use.written_in)
            found = {path for path in {*wanted, *arrivals} if include.matches(path, written_in, sites.new_site, disk)}
            if differing := sorted(found.symmetric_difference(wanted)):
                verb = "also match" if differing[0] in found else "no longer match"
                reason = (
                    f"{include.name} in this include would {verb} {relative_path(differing[0], sites.site.docs_dir)}"
                )
                raise _refusal(sites, use, line, reason, "Change the include first, or choose another path.")
            if wanted != sorted(wanted) and not include.is_exclusion:
                problem = f"The files that {include.name} matches now sort in another order. Check the page."
                change.report(use.written_in, line, problem)
        for path in () if include.is_exclusion else use.paths:
            for text in include.delimiters:
                if text in old_text(path) and text not in new_text(path):
                    reason = f"this include would no longer find {text!r} in {os.path.basename(path)}"
                    raise _refusal(sites, use, line, reason, "Give the include another `start` or `end` first.")


def _refusal(sites: SiteVersions, use: TagUse, line: int, reason: str, advice: str) -> MdselError:
    return side_effect(reason, advice, sites.change.display_path(use.written_in), line)


def _text_of(sites: SiteVersions, path: str, is_new: bool) -> str:
    """Return a file's text, or "" if it cannot be read."""
    try:
        return decode((sites.after if is_new else sites.before).disk.read(path, path), path)
    except MdselError:
        return ""
