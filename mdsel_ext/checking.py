"""Verifying stored selectors, in embeds and in lists, and rewriting those whose content moved."""

from __future__ import annotations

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
    """How many selectors and links `check` verified and rewrote, and what it found."""

    checked: int
    updated: int
    errors: list[MdselError]
    warnings: list[str]
    passed: list[str]  # the selectors that hold


class _MovedSelector(NamedTuple):
    line: int
    old: str
    new: str


def verify(source: PageSource, selectors_file: str | None, update: bool, links: bool = False) -> Report:
    if selectors_file:
        source.keep_pages()
    checked, passed = 0, []
    errors: list[MdselError] = []
    warnings: dict[str, None] = {}
    moves: dict[tuple[str, str], list[_MovedSelector]] = defaultdict(list)
    for page in source.stream():
        entry = source.entries()[page.namespace]
        warnings.update(dict.fromkeys(page.parse_warnings()))
        checked += len(page.source.embeds)
        passed += [embed.selector for embed in page.source.embeds if not embed.error]
        for embed in page.source.embeds:
            is_stale = update and embed.error and embed.error["code"] == "STALE_PIN"
            if new := is_stale and _under_its_new_heading(source, embed.selector, page.file):
                moves[entry.path, entry.display_path].append(_MovedSelector(embed.line, embed.selector, new))
            elif embed.error:
                errors.append(MdselError(**{**embed.error, "file": entry.display_path}))
            elif embed.moved_to:
                moves[entry.path, entry.display_path].append(_MovedSelector(embed.line, embed.selector, embed.moved_to))
    try:
        listed = _read_list(selectors_file) if selectors_file else []
    except MdselError as error:
        errors.append(error)
        listed = []
    for number, text in listed:
        checked += 1
        try:
            selector = read_selector(source, text)
            match = require(source, selector)[0]
            require_page(match.page, match.block, selector)
        except MdselError as error:
            new = update and error.code == "STALE_PIN" and _under_its_new_heading(source, text, None)
            if new and selectors_file:
                moves[os.path.abspath(selectors_file), selectors_file].append(_MovedSelector(number, text, new))
                continue
            errors.append(
                MdselError(**{**error_fields(error), "file": selectors_file, "line": number, "selector": text})
            )
            continue
        passed.append(text)
        if match.moved and selectors_file:
            moves[os.path.abspath(selectors_file), selectors_file].append(
                _MovedSelector(number, text, readdressed(selector, match))
            )

    if links:
        survey = LinkSurvey(source)
        followed = [link for link in survey.links() if not link.link.embed and link.target.status != EXTERNAL]
        checked += len(followed)
        errors += survey.errors(followed)
        warnings.update(dict.fromkeys(unverified_warnings(followed)))

    updated = 0
    for (path, display_path), found in moves.items():
        try:
            done = _rewrite(path, display_path, found) if update else set()
        except MdselError as error:
            errors.append(error)
            done = set()
        updated += len(done)
        for move in found:
            advice = "Change it in the file that this line includes." if update else "--update rewrites it."
            if move in done:
                advice = "It was updated."
            warnings[f"{display_path}:{move.line}: {moved_notice(move.old, move.new)} {advice}"] = None
    return Report(checked, updated, [*source.errors, *errors], [*source.path_warnings, *warnings], passed)


def _under_its_new_heading(source: PageSource, written: str, holder: str | None) -> str | None:
    """The selector and pin of a pinned section whose heading alone has changed. `holder` has it as an embed."""
    selector = read_selector(source, written, in_embed=holder is not None)
    page = page_named(source, selector._replace(namespace=embedded_namespace(selector, holder)) if holder else selector)
    if page is None:
        return None
    section = renamed_section(page, selector, (former.heading for former in source.former(page)))
    section = section or renamed_section(page, selector, _headings_in_git(page))
    if section is None:
        return None
    pinned = selector._replace(tail=repinned_tail(selector, pin_of(page, section)))
    return readdressed(pinned, Match(page, section), holder or "")


def _headings_in_git(page: Page) -> list[str]:
    path = os.path.abspath(page.provenance.file_path or "")
    try:
        lines = (
            [line.lstrip(MARGIN_CHARS) for line in Repository(path).former_lines(path)] if os.path.isfile(path) else []
        )
    except MdselError:
        return []
    underlined = (f"{line}\n{rule}" for line, rule in pairwise(lines) if re.fullmatch(r"[=-]+", rule))
    return list(dict.fromkeys([*(line for line in lines if line.startswith("#")), *underlined]))


def _read_list(path: str) -> list[tuple[int, str]]:
    """One selector a line. `#name` is a selector, so a comment needs a space after its `#`."""
    lines = enumerate(map(str.strip, decode(read_bytes(path, path), path).split("\n")), 1)
    return [(number, line) for number, line in lines if line and line.split()[0] != "#"]


def _rewrite(path: str, display_path: str, moves: list[_MovedSelector]) -> set[_MovedSelector]:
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
