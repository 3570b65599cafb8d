"""Removing what a page's HTML does not show: comments, unused definitions and most of the front matter.

A definition is a line such as `[label]: URL` or `*[HTML]: meaning`. A margin is the `>` or the indentation that a
blockquote or a list puts at the start of a line.
"""

import json

from mdsel_ext.excerpts.relink import with_comments_replaced
from mdsel_ext.model.page import Definition, Page
from mdsel_ext.parts.scanning import labels_in
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.text.front_matter import header_value, header_values
from mdsel_ext.text.margins import MARGIN_CHARS, definition_margin


def public_page(page: Page, title: str | None, shows_tags: bool = False) -> Page:
    """Return a page as it is published. It gets `title` if it has none, and its blocks keep their pins."""
    has_comments = "<!--" in "\n".join(page.source.lines)
    # An empty comment makes the lines parse as before.
    lines = with_comments_replaced(page, "<!-- -->") if has_comments else list(page.source.lines)
    unused = _unused_definitions(page, lines)
    for definition in unused:  # Its lines are blanked and not removed, so that every block keeps its line indexes.
        margin = definition_margin(lines[definition.first]).rstrip()
        lines[definition.first : definition.last + 1] = [margin, *[""] * (definition.last - definition.first)]
    changed = {index for index, line in enumerate(page.source.lines) if line != lines[index]}
    # A pin is a hash of the content, so each block that changes stores the pin that it had before.
    touched = [block for block in page.blocks if changed and not changed.isdisjoint(range(block.first, block.last + 1))]
    return page._replace(
        source=page.source._replace(lines=lines, header=_public_header(page, title, shows_tags)),
        definitions=[definition for definition in page.definitions if definition not in unused],
        stored_header=None,
        stored_pins={**page.stored_pins, **{block.number: pin_of(page, block) for block in touched}},
    )


def _unused_definitions(page: Page, lines: list[str]) -> set[Definition]:
    """Return the link and abbreviation definitions that `lines` never use, or that a later one overrides."""
    candidates = {definition for definition in page.definitions if definition.kind != "footnote"}
    prose = "\n".join(
        line.lstrip(MARGIN_CHARS)
        for index, line in enumerate(lines if candidates else ())
        if page.definition_at.get(index) not in candidates and page.verbatim_line_types.get(index) != "block:code"
    )
    labels = labels_in(page, prose)
    last_by_label = {(definition.kind, definition.label): definition for definition in page.definitions}
    # A link definition is used by a `[label]`, and an abbreviation by its text anywhere in the prose.
    used = (item for item in last_by_label.values() if item.label in (labels if item.kind == "link" else prose))
    return candidates.difference(used)


def _public_header(page: Page, title: str | None, shows_tags: bool) -> str:
    """Return front matter with only the title, the description and, if `shows_tags` is set, the tags.

    These are the only fields that a site is sure to show. `title` is used if the page has no title of its own.
    """
    values = {name: header_value(page.source.header, name) for name in ("title", "description")}
    values["title"] = values["title"] or (None if page.title else title)
    public: dict[str, object] = {name: value for name, value in values.items() if isinstance(value, str | int | float)}
    if shows_tags and (tags := header_values(page.source.header, "tags")):
        public["tags"] = tags
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in public.items()]
    return "\n".join(["---", *lines, "---", ""]) if lines else ""
