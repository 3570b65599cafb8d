"""Reporting what is wrong in the text that an edit writes: a dead link, a missing include, or a new parse warning."""

import re
from collections import Counter

from mdsel_ext.editing.definitions import key_of
from mdsel_ext.editing.verify.links import link_uses
from mdsel_ext.editing.verify.page_edit import PageEdit
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.linking.targets import BROKEN
from mdsel_ext.model.page import Page
from mdsel_ext.parsing.fences import unparsed_fence_warnings
from mdsel_ext.parts.scanning import labels_in
from mdsel_ext.site.includes import includes_in

_CODE_OR_LINK_TEXT = re.compile(r"\[[^\[\]]*\](?=[(\[])|`[^`]*`")


def report_new_links(sites: SiteVersions, old: Page, new: Page) -> None:
    """Report the broken links that the new version of a page has, and the old one lacks."""
    old_urls, (_, origin) = {link.url for link in link_uses(old)}, sites.origins(old.file)
    for link in (link for link in link_uses(new) if link.url not in old_urls):
        target = sites.new_resolver.follow(sites.new_resolver.origin_for(origin, link.url), link.url, link.syntax)
        if target.status == BROKEN:
            sites.change.report(
                sites.path_of(old.file), link.line, f"The new link {link.url} is broken: {target.problem}."
            )


def report_undefined_labels(sites: SiteVersions, edit: PageEdit) -> None:
    """Report a new label that has no definition, if it is a footnote's or if the edit has removed a link."""
    old, new, regions = edit
    loses_a_link = Counter(link.url for link in link_uses(old)) - Counter(link.url for link in link_uses(new))
    has_footnotes = any(definition.kind == "footnote" for definition in old.definitions)
    known = {"", "x", *labels_in(old, "\n".join(old.source.lines)), *map(key_of, new.definitions)}
    for index, text in enumerate(new.source.lines if loses_a_link or has_footnotes else ()):
        if regions.has_new(line := new.line_number(index)) and index not in new.line_blocks:
            labels = labels_in(new, _CODE_OR_LINK_TEXT.sub("", text)) - known
            for label in sorted(label for label in labels if (has_footnotes if label[0] == "^" else loses_a_link)):
                problem = f"[{label}] is not a link, because the page does not define that label."
                sites.change.report(sites.path_of(old.file), line, problem)


def report_new_includes(sites: SiteVersions, edit: PageEdit) -> None:
    """Report each new tag of include-markdown that finds no file."""
    old, new, _ = edit
    change, path = sites.change, sites.path_of(old.file)
    old_names = {include.name for include in includes_in("\n".join(old.source.lines), sites.site)}
    markdown = "\n".join(new.source.lines)
    for include in includes_in(markdown, sites.site):
        if not (include.name in old_names or include.is_exclusion or include.files(path, sites.site)):
            line = new.line_number(markdown.count("\n", 0, include.span[0]))
            change.report(path, line, f"The new include {include.name} finds no file.")


def update_parse_warnings(sites: SiteVersions, edit: PageEdit) -> None:
    """Warn of what is new among a page's parse warnings, and take back those that the edit resolves."""
    before, after = _warnings(edit.old), _warnings(edit.new)
    sites.change.source.retract_warnings(warning for text, warning in before.items() if text not in after)
    about_fences = unparsed_fence_warnings(edit.new)  # The edit has its own warning for these.
    sites.change.warnings += (after[text] for text in after if text not in before and after[text] not in about_fences)


def _warnings(page: Page) -> dict[str, str]:
    """Return a page's parse warnings, each by its text without line numbers."""
    return {re.sub(r":\d+\b", "", warning): warning for warning in page.parse_warnings()}
