"""Noticing that the links in a result would differ with `--github`."""

from collections import Counter
from collections.abc import Iterable

from mdsel_ext.errors import MdselError
from mdsel_ext.linking.survey import FollowedLink, list_links
from mdsel_ext.linking.targets import EXTERNAL
from mdsel_ext.notices.pages import GitHubNotice
from mdsel_ext.selectors.lookup import Pages
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.sources.filtered import FilteredPages
from mdsel_ext.sources.protocol import PageSource


def link_warnings(
    source: PageSource,
    pages: Pages | None = None,
    to: str | None = None,
    within: str | None = None,
    with_external: bool = True,
) -> list[str]:
    """Return one warning if GitHub's rules find other links than ours, or judge one otherwise.

    The arguments are those of `list_links`. Without `with_external`, external links are not compared.
    """
    files = {page.provenance.file_path for page in (pages or source).maybe_for_github(lambda _: True)}
    for own, renaming in source.local_parts() if files else ():
        is_piped = any(root.page and root.page.data is not None for root in own.roots)
        own_to, own_within = (text and (renaming.own_namespace(text) or text) for text in (to, within))
        if (
            isinstance(own, FileSource)
            and not is_piped
            and (found := _compare(own, files, own_to, own_within, with_external))
        ):
            return found
    return []


def _compare(
    source: FileSource, files: set[str | None], to: str | None, within: str | None, with_external: bool
) -> list[str]:
    """Return the warning for the links in some files, which are given by their display paths."""

    def verdicts(read: FileSource) -> Counter[tuple[str, int, str, str]]:
        entries = {name: entry for name, entry in read.entries().items() if entry.display_path in files}
        try:
            links: Iterable[FollowedLink] = list_links(read, FilteredPages(read, entries), to, within)
        except MdselError:  # A selector may match in only one of the readings.
            links = ()
        return Counter(
            (link.display_path, link.line, link.url, target.status)
            for link, target, _ in links
            if link.display_path in files and (with_external or target.status != EXTERNAL)
        )

    github = source.with_github()
    ours, theirs, notice = verdicts(source), verdicts(github), GitHubNotice()
    listed = {entry.display_path for entry in github.entries().values()}  # Git may ignore some of the files.
    for file, line, *_ in sorted((ours - theirs) + (theirs - ours)):
        if file in listed:
            notice.add_line(file, line)
    return notice.warnings()
