"""Listing the settings that apply to a page, but not to a page that is split off it."""

from collections import defaultdict
from fnmatch import fnmatchcase

from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.sections.arguments import SectionMove
from mdsel_ext.site.config_strings import ConfigString, config_strings
from mdsel_ext.site.path_settings import path_base


def report_settings_for_old_page(change: PendingChange, move: SectionMove) -> None:
    """Report each option that lists the source and not the new page, as the `sections` of mkdocs-llmstxt may."""
    for path, strings in config_strings(move.site, lambda path: change.file(path).text):
        by_option: dict[str, list[ConfigString]] = defaultdict(list)
        for string in (string for string in strings if path_base(string.setting) != "link"):
            by_option[".".join(string.setting.split(".")[:3])].append(string)
        for option, values in by_option.items():
            if not any(_names(value, move.destination_file) for value in values):
                for value in (value for value in values if _names(value, move.source.file)):
                    problem = f"{option} applies to {move.source.file}, but not to {move.destination_file}."
                    change.report(path, value.line, f"{problem} Add the new page if the moved text needs that.")


def _names(string: ConfigString, file: str) -> bool:
    """Return whether a string has a path or a pattern for a file, on any of its lines."""
    return any(fnmatchcase(file, line.strip().lstrip("/")) for line in string.text.split("\n"))
