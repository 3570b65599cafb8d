"""Checking that a move keeps each line in the same Jinja blocks, and below the definitions that it uses."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.editing.line_origins import FileLine
from mdsel_ext.editing.refactor.pending import SiteChange
from mdsel_ext.errors import MdselError
from mdsel_ext.files import clean_text
from mdsel_ext.site.config import SiteConfig, patterns
from mdsel_ext.site.plugins import macros_options, templating_plugins
from mdsel_ext.site.privacy import meta_of
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.text.jinja import DELIMITERS, RAW, Context, Template

_ADVICE = "Change the template tags so that the section does not depend on the text around it, and try again."


class _PageTemplate(NamedTuple):
    """One version of a page, read as a template."""

    lines: Sequence[str]
    contexts: Mapping[int, Context]
    is_valid: bool


def verify_templates(pending: SiteChange, snippet_pages: Collection[str]) -> None:
    """Raise NOT_EDITABLE if the moved lines change what a template shows. `snippet_pages` only include their text.

    If it is unknown whether the site's hooks or plugins evaluate templates, the problem is only reported.
    """
    site, files = pending.site, pending.lines.files
    options = macros_options(site)
    pages = filter(None, (pending.before.page_at(site, file) for file in files))
    if options is None and not (templating_plugins(site) and any(page.directives for page in pages)):
        return
    old, new = (
        {file: found for file in files if (found := _read(source, site, file, options or {}, file in snippet_pages))}
        for source in (pending.before, pending.after())
    )
    if not all(template.is_valid for template in old.values()):  # No build has evaluated such a page.
        return
    if difference := next(_differences(pending, old, new), None):
        origin, place, problem = difference
        if options is not None:
            message = f"This line is part of a Jinja template, and {problem}. {_ADVICE}"
            path = pending.display_path(pending.path_of(origin.file))
            raise MdselError("NOT_EDITABLE", message, file=path, line=origin.number)
        message = f"If a hook or a plugin evaluates this page as a Jinja template, check this line: {problem}."
        pending.report(pending.path_of(place.file), place.number, message)


def _read(
    source: FileSource, site: SiteConfig, file: str, options: Mapping[str, Any], is_snippet: bool
) -> _PageTemplate | None:
    page = source.page_at(site, file) if source.disk.exists(f"{site.docs_dir}/{file}") else None
    if page is None:
        return None
    path, header = source.entry_of(page).path, page.source.header
    lines = clean_text(source.disk.read(path, path).decode()).split("\n")
    header_length = len(header.removesuffix("\n").split("\n")) if header else 0
    lines[:header_length] = [""] * header_length
    delimiters = {name: str(value) for name in DELIMITERS if (value := options.get(f"j2_{name}"))}
    template, meta = Template(lines, delimiters), meta_of(site, file, header, Dependencies(InputWatch(source.disk)))
    # Templates are evaluated before snippets are included.
    if is_snippet or not _is_evaluated(file, meta, options):
        numbers = range(1, len(lines) + 1)
        return _PageTemplate(lines, {at: Context((RAW,) * template.has_syntax(at)) for at in numbers}, True)
    variables = {str(key): f"the front matter `{key}: {value}`" for key, value in meta.items()}
    return _PageTemplate(lines, template.contexts(variables), template.is_valid)


def _is_evaluated(file: str, meta: Mapping[str, Any], options: Mapping[str, Any]) -> bool:
    """Return whether a page is a template, by the rules of mkdocs-macros, which Zensical also follows."""
    if meta.get("render_macros") is not None:
        return bool(meta["render_macros"])
    is_forced = patterns(str(options.get("force_render_paths") or "")).match_file(file)
    return is_forced or bool(options.get("render_by_default", True))


def _differences(
    pending: SiteChange, old: Mapping[str, _PageTemplate], new: Mapping[str, _PageTemplate]
) -> Iterator[tuple[FileLine, FileLine, str]]:
    """Yield the old and the new place of each line whose context changes, with a clause that says how."""
    for file, template in new.items():
        for number, after in template.contexts.items():
            origin = pending.lines.origin_of(file, number)
            before = origin and template.lines[number - 1].strip() and old[origin.file].contexts.get(origin.number)
            if origin and before and (problem := _difference(before, after)):
                yield origin, FileLine(file, number), problem
    for file in (file for file, template in new.items() if not template.is_valid):
        problem = f"the move leaves a tag, a comment or a raw block in {file} without its end"
        yield FileLine(pending.lines.files[0], 1), FileLine(file, 1), problem


def _difference(before: Context, after: Context) -> str | None:
    if before.blocks != after.blocks:
        left, entered = next(pair for pair in zip_longest(before.blocks, after.blocks) if pair[0] != pair[1])
        return (
            f"the move takes it out of {_described(left)}" if left else f"the move puts it into {_described(entered)}"
        )
    for name in sorted(before.definitions.keys() | after.definitions.keys()):
        old, new = before.definitions.get(name), after.definitions.get(name)
        if old and old != new:
            return f"the move separates it from {_first_line(old)}, which defines `{name}`"
        if new and not old:
            return f"after the move it would take `{name}` from {_first_line(new)}"
    return None


def _described(block: str) -> str:
    return f"{RAW} or a page that is not evaluated" if block == RAW else block


def _first_line(text: str) -> str:
    return text.partition("\n")[0]
