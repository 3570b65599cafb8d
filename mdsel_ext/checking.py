"""The `check` command, which verifies the selectors in embeds and in lists, and updates those whose content moved."""

import os
import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from mdsel_ext.embeds.lines import embedded_namespace
from mdsel_ext.errors import MdselError, error_fields
from mdsel_ext.excerpts.excerpt import require_page
from mdsel_ext.files import decode, read_bytes, replacing, unwritable
from mdsel_ext.linking.survey import LinkSurvey, unverified_warnings
from mdsel_ext.linking.targets import EXTERNAL
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import Match, moved_notice, page_named, readdressed, require
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.selectors.renamed import renamed_section
from mdsel_ext.selectors.syntax import repinned_tail
from mdsel_ext.sources.git import Repository
from mdsel_ext.sources.protocol import PageSource
from mdsel_ext.text.margins import MARGIN_CHARS


class Report(NamedTuple):
    """The result of `check`: how many selectors and links it checked and updated, and the problems that it found."""

    checked: int
    updated: int
    errors: list[MdselError]
    warnings: list[str]
    passed: list[str]  # The selectors that are valid.


class _MovedSelector(NamedTuple):
    """A stored selector whose content has moved, and the selector that should replace it."""

    line: int  # Counted from 1.
    old: str
    new: str


def verify(source: PageSource, selectors_file: str | None, update: bool, links: bool = False) -> Report:
    """Check the source's embeds, the selectors listed in `selectors_file` and, with `links`, the source's links.

    Pinned content that has moved is a warning. With `update`, its selector is rewritten where it is stored, and so is
    the selector of a pinned section in which only the heading has changed.
    """
    if selectors_file:
        source.keep_pages()
    checked, passed = 0, []
    errors: list[MdselError] = []
    warnings: list[str] = []
    moves: dict[tuple[str, str], list[_MovedSelector]] = defaultdict(list)  # By a file's path and display path.
    for page in source.stream():
        entry = source.entries()[page.namespace]
        warnings += page.parse_warnings()
        checked += len(page.source.embeds)
        passed += [embed.selector for embed in page.source.embeds if not embed.error]
        for embed in page.source.embeds:
            new = None if embed.error else embed.moved_to
            if update and embed.error and embed.error["code"] == "STALE_PIN":
                new = _follow_renamed_heading(source, embed.selector, page.file)
            if new:
                moves[entry.path, entry.display_path].append(_MovedSelector(embed.line, embed.selector, new))
            elif embed.error:
                errors.append(MdselError(**{**embed.error, "file": entry.display_path}))

    try:
        listed = _read_list(selectors_file) if selectors_file else []
    except MdselError as error:
        errors.append(error)
        listed = []
    checked += len(listed)
    for line, text in listed:
        try:
            selector = read_selector(source, text)
            match = require(source, selector)[0]
            require_page(match.page, match.block, selector)
        except MdselError as error:
            new = _follow_renamed_heading(source, text, None) if update and error.code == "STALE_PIN" else None
            if not new:
                fields = {**error_fields(error), "file": selectors_file, "line": line, "selector": text}
                errors.append(MdselError(**fields))
        else:
            passed.append(text)
            new = readdressed(selector, match) if match.moved else None
        if new and selectors_file:
            moves[os.path.abspath(selectors_file), selectors_file].append(_MovedSelector(line, text, new))

    if links:
        survey = LinkSurvey(source)
        followed = [link for link in survey.links() if not link.link.embed and link.target.status != EXTERNAL]
        checked += len(followed)
        errors += survey.errors(followed)
        warnings += unverified_warnings(followed)

    updated = 0
    for (path, display_path), file_moves in moves.items():
        try:
            done = _rewrite(path, display_path, file_moves) if update else set()
        except MdselError as error:
            errors.append(error)
            done = set()
        updated += len(done)
        for move in file_moves:
            advice = "Change it in the file that this line includes." if update else "--update rewrites the selector."
            advice = "The selector was updated." if move in done else advice
            warnings.append(f"{display_path}:{move.line}: {moved_notice(move.old, move.new)} {advice}")
    warnings = [*source.path_warnings, *dict.fromkeys(warnings)]
    return Report(checked, updated, [*source.errors, *errors], warnings, passed)


def _follow_renamed_heading(source: PageSource, text: str, embedding_file: str | None) -> str | None:
    """Return the new selector, with its new pin, of a pinned section in which only the heading has changed.

    `embedding_file` is the page that has the selector `text` in an embed, or None if the selector is in a list.
    """
    selector = read_selector(source, text, in_embed=embedding_file is not None)
    namespace = embedded_namespace(selector, embedding_file) if embedding_file else selector.namespace
    page = page_named(source, selector._replace(namespace=namespace))
    if page is None:
        return None
    section = renamed_section(page, selector, (former.heading for former in source.former_headings(page)))
    section = section or renamed_section(page, selector, _headings_in_git(page))
    if section is None:
        return None
    pinned = selector._replace(tail=repinned_tail(selector, pin_of(page, section)))
    return readdressed(pinned, Match(page, section), embedding_file or "")


def _headings_in_git(page: Page) -> list[str]:
    """Return the headings that git shows were removed from a page, as they were written. Without git there are none."""
    path = os.path.abspath(page.provenance.file_path or "")
    try:
        removed = Repository(path).former_lines(path) if os.path.isfile(path) else []
    except MdselError:
        return []
    lines = [line.lstrip(MARGIN_CHARS) for line in removed]
    underlined = (f"{line}\n{rule}" for line, rule in pairwise(lines) if re.fullmatch(r"[=-]+", rule))
    return list(dict.fromkeys([*(line for line in lines if line.startswith("#")), *underlined]))


def _read_list(path: str) -> list[tuple[int, str]]:
    """Return the selectors in a file that has one on each line, with their line numbers.

    `#name` is a selector, so a comment needs a space after its `#`.
    """
    lines = enumerate(map(str.strip, decode(read_bytes(path, path), path).split("\n")), 1)
    return [(number, line) for number, line in lines if line and line.split()[0] != "#"]


def _rewrite(path: str, display_path: str, moves: list[_MovedSelector]) -> set[_MovedSelector]:
    """Replace the moved selectors in a file. Return those that were found on their lines, and so were replaced."""
    lines = read_bytes(path, display_path).splitlines(keepends=True)
    done = set()
    for move in moves:
        if move.line <= len(lines) and move.old.encode() in lines[move.line - 1]:
            lines[move.line - 1] = lines[move.line - 1].replace(move.old.encode(), move.new.encode(), 1)
            done.add(move)
    try:
        if done:
            with replacing(os.path.realpath(path), durable=True) as file:
                file.write(b"".join(lines))
    except OSError as error:
        raise unwritable(error, display_path) from None
    return done
