"""Lines that only a build expands, by the plugins and extensions that a site has."""

import re
from functools import lru_cache

from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.privacy import templating_plugins

_BLOCK = r"^[>\s]*(?:#{1,6} *)?::: ?\S"
# By the start of a plugin's or an extension's name. These work in code too.
_INCLUDES = {
    "mdx_include": r"(?<!\\)\{![-+<>]?\s*\S.*?!\}",
    "markdown_include": r"(?<!\\)\{!\s*\S.*?!\}|^\s*\{\*\s*\S.*\*\}",
    "include-markdown": r"\{%-?\s*include",
}
_OUTSIDE_CODE = {
    **dict.fromkeys(("mkdocstrings", "mkdocs-click", "mkdocs_click", "mkdocs-typer", "mkautodoc"), _BLOCK),
    "tags": r"^\s*(?:<!--\s*material/tags|\[TAGS\])",
}
_TEMPLATE = r"\{\{.+?\}\}|\{%"
_FENCE_THAT_RUNS = r"""^[>\s]*(?:```|~~~).*\bexec=["']?(?:1|yes|on|true)"""
_CODE_SPAN = re.compile(r"(`+).+?\1")


def shows_where_it_acts(extension: str) -> bool:
    """Whether the lines that it would have changed are found here, so that skipping it needs no other warning."""
    return extension.startswith((*_INCLUDES, *_OUTSIDE_CODE)) or extension.endswith(".macros")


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
    def in_use(patterns: dict[str, str]) -> list[str]:
        return [pattern for start, pattern in patterns.items() if any(name.startswith(start) for name in names)]

    anywhere = in_use({**_INCLUDES, "markdown-exec": _FENCE_THAT_RUNS})
    in_prose = in_use(_OUTSIDE_CODE) + ([_TEMPLATE] if has_templates else [])
    return re.compile("|".join(anywhere)) if anywhere else None, re.compile("|".join(in_prose)) if in_prose else None
