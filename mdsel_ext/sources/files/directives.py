"""Finding directives: the lines that a site's plugins or extensions expand only during a build.

Examples are `::: package.module` for mkdocstrings, and `{{ version }}` for a plugin that evaluates Jinja templates.
"""

import re
from functools import lru_cache

from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import is_macros_extension, templating_plugins, traits_by_prefix

# A Jinja expression, or the start of a Jinja statement.
_TEMPLATE = r"\{\{.+?\}\}|\{%"
# The opening line of a fence whose option `exec` is on.
_EXEC_FENCE = r"""^[>\s]*(?:```|~~~).*\bexec=["']?(?:1|yes|on|true)"""
_CODE_SPAN = re.compile(r"(`+).+?\1")


def has_known_directives(extension: str) -> bool:
    """Return whether `directives_of` finds the lines that an extension would change.

    If such an extension is skipped, only the pages with directives need a warning.
    """
    has_patterns = any(plugin.directive or plugin.include for plugin in traits_by_prefix([extension]))
    return has_patterns or is_macros_extension(extension)


def directives_of(page: Page, site: SiteConfig, with_templates: bool = True) -> list[int]:
    """Return the index in `page.source.lines` of each line that has a directive, or optionally a template tag."""
    has_templates = with_templates and bool(templating_plugins(site))
    anywhere, in_prose = _patterns((*site.plugins, *(site.extensions or ())), has_templates)
    indexes = []
    for index, line in enumerate(page.source.lines if anywhere or in_prose else ()):
        is_code = page.verbatim_line_types.get(index) == "block:code"
        # A match inside a code span does not count. Masking the spans is slower, so the plain line is tried first.
        is_in_prose = in_prose and not is_code and in_prose.search(line) and in_prose.search(without_code_spans(line))
        if is_in_prose or (anywhere and anywhere.search(line)):
            indexes.append(index)
    return indexes


def without_code_spans(line: str) -> str:
    return _CODE_SPAN.sub("x", line)


@lru_cache(maxsize=64)
def _patterns(names: tuple[str, ...], has_templates: bool) -> tuple[re.Pattern[str] | None, re.Pattern[str] | None]:
    """Return two patterns for these plugins and extensions: for directives anywhere, and for those only in prose.

    A pattern is None if there are no directives of its kind.
    """
    plugins = traits_by_prefix(names)
    anywhere = [plugin.include for plugin in plugins if plugin.include]
    anywhere += [_EXEC_FENCE for plugin in plugins if plugin.exec_languages]
    in_prose = [plugin.directive for plugin in plugins if plugin.directive] + ([_TEMPLATE] if has_templates else [])
    return _any_of(anywhere), _any_of(in_prose)


def _any_of(patterns: list[str]) -> re.Pattern[str] | None:
    return re.compile("|".join(patterns)) if patterns else None
