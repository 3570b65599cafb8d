"""Lines that only a build expands, by the plugins and extensions that a site has."""

import re
from functools import lru_cache

from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.plugins import in_family, is_macros_extension, templating_plugins

_TEMPLATE = r"\{\{.+?\}\}|\{%"
_FENCE_THAT_RUNS = r"""^[>\s]*(?:```|~~~).*\bexec=["']?(?:1|yes|on|true)"""
_CODE_SPAN = re.compile(r"(`+).+?\1")


def shows_where_it_acts(extension: str) -> bool:
    """Whether the lines that it would have changed are found here, so that skipping it needs no other warning."""
    return any(plugin.directive or plugin.include for plugin in in_family([extension])) or is_macros_extension(
        extension
    )


def directives_of(page: Page, site: SiteConfig) -> list[int]:
    """Indexes into its source's lines."""
    anywhere, in_prose = _patterns((*site.plugins, *(site.extensions or ())), bool(templating_plugins(site)))
    found = []
    for index, line in enumerate(page.source.lines if anywhere or in_prose else ()):
        is_code = page.line_types.get(index) == "block:code"
        if (anywhere and anywhere.search(line)) or (
            in_prose and not is_code and in_prose.search(line) and in_prose.search(_CODE_SPAN.sub("x", line))
        ):
            found.append(index)
    return found


@lru_cache(maxsize=64)
def _patterns(names: tuple[str, ...], has_templates: bool) -> tuple[re.Pattern[str] | None, re.Pattern[str] | None]:
    plugins = in_family(names)
    anywhere = [plugin.include for plugin in plugins if plugin.include]
    anywhere += [_FENCE_THAT_RUNS for plugin in plugins if plugin.exec_languages]
    in_prose = [plugin.directive for plugin in plugins if plugin.directive] + ([_TEMPLATE] if has_templates else [])
    return re.compile("|".join(anywhere)) if anywhere else None, re.compile("|".join(in_prose)) if in_prose else None
