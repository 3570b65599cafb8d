"""Updating the pins that go stale when a heading gains or loses an anchor, although its content stays the same."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress

from mdsel_ext import limits
from mdsel_ext.dependencies import CONTENT
from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.pending_files import PendingFiles
from mdsel_ext.editing.related import Reading, related_readings
from mdsel_ext.editing.verify.sites import side_effect
from mdsel_ext.embeds.lines import EMBED_MARKER
from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.addresses import BLOCK_LINK
from mdsel_ext.selectors.pins import pin_of
from mdsel_ext.site.config import SiteConfig

# The pin in an embed or in a link to a block.
_PIN = re.compile(rf"(?:{re.escape(EMBED_MARKER)}|{BLOCK_LINK}).*?pin(?:=|%3[Dd])([0-9a-f]{{12}})\b")


def update_pins(change: PendingChange, site: SiteConfig, earlier: PendingFiles, paths: Collection[str]) -> None:
    """Update the pins for the anchors that differ from `earlier`. They are in the files with these new paths."""
    readings = [Reading(change.before.whole_site(site), site)]
    for path in paths if site.is_repository else ():  # A site may embed a repository's file.
        readings += related_readings(change.before, site, path)
    for reading in {reading.site.key: reading for reading in readings}.values():
        _update_site(change, reading, earlier, paths)


def _update_site(change: PendingChange, reading: Reading, earlier: PendingFiles, paths: Collection[str]) -> None:
    site, before = reading.site, reading.source.with_files(earlier, change.moved)
    site = next((root.site for root in before.roots if root.site.key == site.key), site)
    entries = [] if site.is_repository else [entry for entry in before.entries().values() if entry.site.key == site.key]
    edited = [before.page_at(site, relative_path(path, site.docs_dir)) for path in paths]
    pages = [*filter(None, edited), *(page for page in before.stream(entries) if page.source.includes)]
    inputs = (key.removeprefix(f"{CONTENT}:") for key in before.inputs() if key.startswith(f"{CONTENT}:"))
    pinning = [path for path in inputs if _has_pins(earlier, path)]
    for _ in range(limits.EMBED_DEPTH + 1):  # The pin of a page's section can depend on the embeds in it.
        after = reading.source.with_files(change.files_after(), change.moved)
        pins, failing = dict[str, str](), list[Page]()
        for old in pages:
            new = after.page_at(site, old.file) or old
            if _failures(new) > _failures(old):
                failing.append(new)
            elif new.source.lines != old.source.lines and len(new.blocks) == len(old.blocks):
                pins |= {pin_of(old, block): pin_of(new, new.blocks[block.number]) for block in old.blocks}
        change.new_node = change.new_node[0], pins.get(change.new_node[1] or "", change.new_node[1])
        is_replaced = [_replace_pins(change, path, pins) for path in pinning]
        change.end_step()
        if not any(is_replaced):
            break
    for page in failing:
        advice = "Remove the embed's pin, and try again."
        raise side_effect("an anchor at a heading would make an embed fail", advice, page.provenance.file_path)


def _failures(page: Page) -> int:
    return sum(bool(embed.error) for embed in page.source.embeds)


def _has_pins(files: PendingFiles, path: str) -> bool:
    with suppress(MdselError):
        return bool(_PIN.search(files.read(path, path).decode(errors="replace")))
    return False


def _replace_pins(change: PendingChange, path: str, pins: Mapping[str, str]) -> bool:
    """Replace each old pin in the file that has this path after the change. Return whether there was any."""
    file, is_replaced = change.file(change.unmoved(path)), False
    for found in _PIN.finditer(file.text):
        if (new := pins.get(found[1], found[1])) != found[1]:
            change.replace(file, found.span(1), new)
            is_replaced = True
    return is_replaced
