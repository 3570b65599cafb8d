"""Updating the paths, URLs and anchors in a site's config. Only settings that are known to have them are changed."""

from collections.abc import Mapping

from mdsel_ext.editing.refactor.anchors import NewAnchors
from mdsel_ext.editing.refactor.config_text import quoted_like
from mdsel_ext.editing.refactor.includes import moved_appended_name
from mdsel_ext.editing.refactor.names import moved_docs_name, moved_name, updated_reference
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.editing.text_file import TextFile
from mdsel_ext.editing.urls.config_entries import entries_of, redirect_key, remove_entries
from mdsel_ext.editing.urls.published import PublishedSite
from mdsel_ext.linking.navigation import NAVIGATION, REDIRECT, Reference, site_references
from mdsel_ext.site.config_strings import ConfigString, config_strings
from mdsel_ext.site.path_settings import path_base
from mdsel_ext.site.plugins import redirects_of
from mdsel_ext.site.redirects import Address, normal_address
from mdsel_ext.text.urls import has_markdown_suffix


def update_config(pending: SiteChange, anchors: Mapping[str, NewAnchors]) -> None:
    """Update the config and the files that it inherits from."""
    # These records add what a string alone does not say, such as the language of the navigation that has it.
    references = {
        (found.path, found.line, found.text): found for found in site_references(pending.site, pending.source)
    }
    overwriting = _overwriting_redirects(pending) | _redirects_of_new_anchors(pending)
    for path, strings in config_strings(pending.site, lambda path: pending.file(path).text):
        file = pending.file(path)
        remove_entries(pending, file, strings, overwriting)
        for string in strings:
            if redirect_key(string) in overwriting or not path_base(string.setting):
                continue
            default = Reference(REDIRECT if redirect_key(string) else NAVIGATION, string.text, path, string.line)
            new = _updated(pending, string, references.get((path, string.line, string.text), default), anchors)
            replace_string(pending, file, string, new)
    for old, new in overwriting.items():
        pending.warnings.append(f"The redirect from {old} to {new} was removed, because that address exists again.")


def replace_string(pending: SiteChange, file: TextFile, string: ConfigString, new: str) -> None:
    if new != string.text:
        pending.replace(file, string.span, quoted_like(file.text[slice(*string.span)], new))


def _updated(pending: SiteChange, string: ConfigString, reference: Reference, anchors: Mapping[str, NewAnchors]) -> str:
    """Return the new text of a string in a setting that has paths."""
    base, text, site = path_base(string.setting), string.text, pending.site
    if base == "link":
        # A key is a title, or the old address of a redirect. That stays, unless it is an anchor of a page that moves:
        # the links to that anchor get the page's new path, and so need the redirect there.
        old = Address.parse(text)
        if string.is_key and redirect_key(string) and old.id and old.file in pending.moves:
            new = str(old._replace(file=pending.moves[old.file]))
            return text if new in entries_of(site) else new
        return text if string.is_key else updated_reference(pending, reference, anchors)
    if not pending.move or "://" in text or (string.is_key and base != "docs"):
        return text
    if base == "docs":
        name, question_mark, query = text.partition("?") if string.setting.startswith("extra_") else (text, "", "")
        return moved_docs_name(pending, name) + question_mark + query
    if base == "snippet":
        return moved_appended_name(pending, text)
    # After the tag !relative, a path may start with a folder's placeholder.
    prefix, _, rest = text.partition("/")
    folder = site.placeholder_folders.get(prefix)
    if folder:
        return f"{prefix}/{moved_name(pending, rest, folder, folder)}" if rest else text
    return moved_name(pending, text, site.root, site.root)


def _overwriting_redirects(pending: SiteChange) -> dict[str, str]:
    """Return the redirects that are published at the URL of a page that is moved or created."""
    layout = pending.resolver.files(pending.site).layout
    created = (file for file in pending.lines.files if not layout.exists(file))
    urls = {layout.url_of(new) for new in (*pending.moves.values(), *created) if has_markdown_suffix(new)}
    return {old: new for old, new in redirects_of(pending.site).items() if layout.url_of(old) in urls}


def _redirects_of_new_anchors(pending: SiteChange) -> dict[str, str]:
    """Return the redirects whose old address is an anchor that the change creates."""
    entries = {old: new for old, new in entries_of(pending.site).items() if Address.parse(old).id}
    if not entries:
        return {}
    before, after = (PublishedSite(pages, pending.site, {}) for pages in (pending.before, pending.after()))
    return {
        old: new
        for old, new in entries.items()
        if after.has(normal_address(old)) and not before.has(normal_address(old))
    }
