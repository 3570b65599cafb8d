"""Lines that only a build expands, by the plugins and extensions that a site has."""

import re
from functools import lru_cache

from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import in_family, is_macros_extension, templating_plugins

_TEMPLATE = r"\{\{.+?\}\}|\{%"
_EXEC_FENCE = r"""^[>\s]*(?:```|~~~).*\bexec=["']?(?:1|yes|on|true)"""
_CODE_SPAN = re.compile(r"(`+).+?\1")


def has_known_directives(extension: str) -> bool:
    """Whether the lines that it would have changed are found here, so that skipping it needs no other warning."""
    has_patterns = any(plugin.directive or plugin.include for plugin in in_family([extension]))
    return has_patterns or is_macros_extension(extension)


def directives_of(page: Page, site: SiteConfig) -> list[int]:
    """Indexes into its source's lines."""
    anywhere, in_prose = _patterns((*site.plugins, *(site.extensions or ())), bool(templating_plugins(site)))
    indexes = []
    for index, line in enumerate(page.source.lines if anywhere or in_prose else ()):
        is_code = page.line_types.get(index) == "block:code"
        is_directive = in_prose and not is_code and in_prose.search(line) and in_prose.search(_CODE_SPAN.sub("x", line))
        if is_directive or (anywhere and anywhere.search(line)):
            indexes.append(index)
    return indexes


@lru_cache(maxsize=64)
def _patterns(names: tuple[str, ...], has_templates: bool) -> tuple[re.Pattern[str] | None, re.Pattern[str] | None]:
    plugins = in_family(names)
    anywhere = [plugin.include for plugin in plugins if plugin.include]
    anywhere += [_EXEC_FENCE for plugin in plugins if plugin.exec_languages]
    in_prose = [plugin.directive for plugin in plugins if plugin.directive] + ([_TEMPLATE] if has_templates else [])
    return re.compile("|".join(anywhere)) if anywhere else None, re.compile("|".join(in_prose)) if in_prose else None
