"""Reporting the mentions that a change has not dealt with in another way."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import tomli
import yaml

from mdsel_ext.disk import is_below
from mdsel_ext.editing.mentions.docstrings import Docstrings
from mdsel_ext.editing.mentions.moved_files import lost_relative_paths
from mdsel_ext.editing.mentions.search import WORD_CHARACTERS, Mention, NameSearch, OldNames
from mdsel_ext.editing.urls.config_entries import redirect_key
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.errors import MdselError
from mdsel_ext.files import clean_text, relative_path
from mdsel_ext.linking.targets import BROKEN
from mdsel_ext.parts.links import written_urls
from mdsel_ext.site.config_strings import strings_of
from mdsel_ext.text.urls import has_markdown_suffix

_MAX_BYTES = 2_000_000  # A larger file is data or generated code.
_MAX_PER_FILE = 100


def report_mentions(
    sites: SiteVersions, names: OldNames, real_paths: Sequence[str], docstrings: Docstrings | None = None
) -> None:
    """Report each mention in some files, unless its line has been reported already."""
    change, search, real_root = sites.change, NameSearch(sites, names), os.path.realpath(sites.site.root)
    written = defaultdict(set)  # The words that the change itself writes, by the real path of their file.
    for replacement in change.replacements():
        written[replacement.path].update(_words_in(replacement.new))
    for real_path in real_paths:
        # The site's own paths are not resolved, so the files' paths are put in the same form.
        path = sites.site.root + real_path[len(real_root) :] if is_below(real_path, real_root) else real_path
        text = "" if os.path.islink(real_path) else _text_of(sites, change.moved(path))
        found = [*search.in_file(path, text), *lost_relative_paths(sites, path, text)]
        found = docstrings.judged(path, text, found) if docstrings else found
        found = [mention for mention in found if mention.word not in written[real_path]]
        old_addresses = _offsets_of_old_addresses(path, text) if found else set()
        found = [mention for mention in found if mention.offset not in old_addresses]
        settled = set(_settled_words(sites, path)) if found else set()
        problems = _with_lines(text, [mention for mention in found if mention.word not in settled])
        for line, problem in [(line, problem) for line, problem in problems if not change.has_reported(path, line)]:
            change.report(path, line, problem)


def _with_lines(text: str, mentions: list[Mention]) -> Iterator[tuple[int, str]]:
    """Yield the line and the message of each mention, up to the limit for one file."""
    problems, line, position = {mention.offset: mention.problem for mention in mentions}, 1, 0
    for count, offset in enumerate(sorted(problems)[: _MAX_PER_FILE + 1]):
        line, position = line + text.count("\n", position, offset), offset
        rest = f"This file has {len(problems) - count} more mentions, from this line on. Check them."
        yield line, problems[offset] if count < _MAX_PER_FILE else rest


def _text_of(sites: SiteVersions, path: str) -> str:
    """Return a file's text after the change, or "" if it is binary, very large or unreadable."""
    with suppress(MdselError):
        data = sites.after.disk.read(path, path)
        return "" if len(data) > _MAX_BYTES or b"\0" in data else clean_text(data.decode(errors="replace"))
    return ""


def _offsets_of_old_addresses(path: str, text: str) -> set[int]:
    """Return the offsets that the keys of a config's redirects cover. Updating one would lose the URL that it keeps."""
    if path.endswith((".yml", ".yaml", ".toml")):
        with suppress(yaml.YAMLError, tomli.TOMLDecodeError):
            keys = (string for string in strings_of(path, text) if string.is_key and redirect_key(string))
            return {offset for key in keys for offset in range(*key.span)}
    return set()


def _settled_words(sites: SiteVersions, path: str) -> Iterator[str]:
    """Yield the words of a Markdown file's links and embeds that work afterwards, or that a built page had broken."""
    if not (has_markdown_suffix(path) and is_below(path, sites.site.root)):
        return
    file = relative_path(path, sites.site.docs_dir)
    old_origin, new_origin = sites.origins(file)
    for old, new in sites.other_pairs([file]):
        texts = [embed.selector for embed in new.source.embeds if not embed.error]
        for url, *_, syntax in written_urls(new):
            target = sites.new_resolver.follow(new_origin, url, syntax)
            texts += [url] if target.file and target.status != BROKEN and not target.is_unverified else []
        if sites.is_page(path) and old_origin.layout.site_contains(file):
            texts += (embed.selector for embed in old.source.embeds if embed.error)
            for url, *_, syntax in written_urls(old):
                texts += [url] if sites.old_resolver.follow(old_origin, url, syntax).status == BROKEN else []
        yield from (word for text in texts for word in _words_in(text))


def _words_in(text: str) -> list[str]:
    return [text.strip("\"'"), *(word.rstrip(".:") for word in re.findall(f"{WORD_CHARACTERS}+", text))]
