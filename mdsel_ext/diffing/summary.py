"""The summary by page that opens the text of a long diff."""

from collections import Counter, defaultdict

from mdsel_ext.diffing.compare import Differences
from mdsel_ext.diffing.navigation import NAV_KINDS
from mdsel_ext.text.words import plural

_LABELS = ("added", "removed", "changed", "moved", "moved in", "moved out")
_MAX_COLUMN = 50  # A longer name pushes only its own line to the right.


def summary(differences: Differences) -> str:
    """Return a line for each page that differs, under its new name, and one for the navigation."""
    fates: dict[str, str] = {}  # What happened to a page as a whole.
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for kind, old, new in differences.nodes:
        old_name = differences.new_names.get(old.page.namespace, old.page.namespace) if old else None
        name = new.page.namespace if new else old_name or ""
        if kind != "changed" and not any(match.block.parent for match in (old, new) if match):
            fates[name] = f"page moved from {old.page.namespace}" if old and new else f"page {kind}"
        elif kind == "moved" and old_name and old_name != name:
            counts[name]["moved in"] += 1
            counts[old_name]["moved out"] += 1
        else:
            counts[name][kind] += 1
    rows = []
    for name in sorted({*fates, *counts}):
        details = [fates.get(name), *(f"{counts[name][label]} {label}" for label in _LABELS if counts[name][label])]
        rows.append((name, ", ".join(filter(None, details))))
    heading = f"Summary of {plural(len(rows), 'page')}:" if rows else "Summary:"
    if differences.nav:
        kinds = Counter(change.kind for change in differences.nav)
        rows.append(("(nav)", ", ".join(f"{kinds[kind]} {kind}" for kind in NAV_KINDS if kinds[kind])))
    width = min(max(len(name) for name, _ in rows), _MAX_COLUMN)
    return "\n".join([heading, *(f"    {name:{width}}  {details}" for name, details in rows)])
