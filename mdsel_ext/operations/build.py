"""The `build` operation."""

from mdsel_ext.errors import bad_argument
from mdsel_ext.hosts.build import build
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.protocol import PageSource


def run(source: PageSource, *, out: str | None) -> Reply:
    """Build a site with its host and publish a snapshot. If `out` is set, write only mdsel's files there."""
    root = source.roots[0]
    if len(source.roots) > 1 or root.site.config_name is None:
        raise bad_argument("build needs exactly one site. Name the site's config file, or the folder that contains it.")
    built = build(root.site, out)
    return Reply({"files": built.files, "snapshot": built.snapshot}, lambda: built.snapshot, built.warnings)
