"""The `build` operation."""

from mdsel_ext.errors import bad_argument
from mdsel_ext.hosts.build import build
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.protocol import PageSource


def run(source: PageSource, *, out: str | None) -> Reply:
    """Run the site's generator and publish a snapshot. If `out` is set, write only mdsel's files there."""
    root = source.roots[0]  # `roots` has one item for each PATH that could be opened.
    advice = "Pass the site's config file, or the folder that contains it."
    if len(source.roots) > 1:
        raise bad_argument(f"Only one site can be built at a time, but {len(source.roots)} paths were given. {advice}")
    if root.is_published:
        raise bad_argument(f"Cannot build a snapshot or a URL. {advice}")
    if root.site.config_name is None:
        raise bad_argument(f"No site config, such as mkdocs.yml, was found for '{root.display_path}'. {advice}")
    built = build(root.site, out)
    return Reply({"files": built.files, "snapshot": built.snapshot}, lambda: built.snapshot, built.warnings)
