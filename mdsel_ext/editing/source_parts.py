"""Making a change in a mix of sources. A change is made in one of its parts, which must be local files."""

from collections.abc import Callable

from mdsel_ext.editing.editable import READ_ONLY, refuse_redirected
from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.errors import MdselError
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import find, page_named, require
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.sources.protocol import PageSource, SourcePart


def local_parts(source: PageSource) -> list[SourcePart]:
    """Return the parts of a source that can be changed, or raise NOT_EDITABLE if there are none."""
    if parts := source.local_parts():
        return parts
    raise MdselError("NOT_EDITABLE", READ_ONLY)


def change_selected(
    source: PageSource, selector: str | Selector, change: Callable[[PageSource, str | Selector], Outcome]
) -> Outcome:
    """Call `change` with the part that has a selector's matches, and with the selector as that part knows it."""
    parts = local_parts(source)
    if len(source.roots) == len(parts[0].source.roots) and len(parts) == 1 and not parts[0].renaming.name:
        return change(parts[0].source, selector)
    (own_source, renaming), own_selector = _selected_part(source, parts, read_selector(source, selector))
    try:
        outcome = change(own_source, own_selector)
    except MdselError as error:
        error.suggestions = [renaming.selector(text) if "::" in text else text for text in error.suggestions]
        raise
    return outcome._replace(selector=outcome.selector and renaming.selector(outcome.selector))


def _selected_part(source: PageSource, parts: list[SourcePart], selector: Selector) -> tuple[SourcePart, Selector]:
    """Return the one of the local `parts` that a selector means, and the selector without that part's name."""
    if selector.namespace is None:
        matching = [part for part in parts if find(part.source, selector)]
        if len(matching) > 1:
            message = f"{selector.text} has matches in {len(matching)} sources, but a change is made in only one. "
            raise MdselError("NOT_ONE_MATCH", f"{message}Name a page in the selector.", selector=selector.text)
        return (matching or parts)[0], selector
    unpinned = selector._replace(pin=None)
    page = page_named(source, selector) or refuse_redirected(unpinned, require(source, unpinned))[0].page
    part = source.part_of(page.namespace)
    if part.renaming.is_published:
        raise MdselError("NOT_EDITABLE", f"{page.namespace} cannot be changed. {READ_ONLY}", selector=selector.text)
    file = selector.file and (part.renaming.own_namespace(selector.file) or selector.file)
    return part, selector._replace(namespace=part.renaming.own_namespace(page.namespace), file=file)


def part_with_paths(source: PageSource, old: str, new: str) -> tuple[SourcePart, str, str]:
    """Return the part in which to move a file, and the two paths without that part's name.

    Paths that start with no part's name belong to the unnamed local part, or else to the only local part.
    """
    parts = local_parts(source)
    for part in sorted(parts, key=lambda part: not part.renaming.name):
        renaming = part.renaming
        own_old, own_new = renaming.own_namespace(old), renaming.own_namespace(new)
        if own_old and own_new is not None:
            return part, own_old, own_new or "./"
        if own_old:
            raise MdselError("NOT_EDITABLE", f"A file cannot leave its source. Start {new} with {renaming.name}/ too.")
    if len(parts) > 1:
        raise MdselError("NOT_ONE_MATCH", f"There are several sources. Start {old} and {new} with the name of one.")
    return parts[0], old, new
