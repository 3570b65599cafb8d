"""The Markdown extensions that are used by default, and those that are safe to load from any config."""

from collections.abc import Mapping
from typing import Any

from markdown.util import get_installed_extensions

_BUILT_IN = ("abbr", "admonition", "attr_list", "def_list", "footnotes", "md_in_html", "tables", "toc")
# The extensions for pages that have no config, with their options.
DEFAULT_EXTENSIONS: dict[str, dict[str, Any]] = {
    **{name: {} for name in _BUILT_IN},
    **{f"pymdownx.{name}": {} for name in ("details", "blocks.admonition", "blocks.details")},
    "pymdownx.superfences": {"relaxed_headers": True},
    "pymdownx.tabbed": {"alternate_style": True},
    "pymdownx.blocks.tab": {"alternate_style": True},
}
# The packages whose extensions mdsel knows.
KNOWN_PACKAGES = ("markdown.extensions.", "pymdownx.")
# The functions that an untrusted config may call with `!!python/object/apply`.
FACTORIES = {
    "pymdownx.slugs.slugify",
    "pymdownx.arithmatex.arithmatex_fenced_format",
    "pymdownx.arithmatex.arithmatex_inline_format",
}
# The functions that an untrusted config may name with `!!python/name`.
FUNCTIONS = {
    f"{module}.{name}"
    for module, names in {
        "markdown.extensions.toc": "slugify slugify_unicode",
        "pymdownx.slugs": "uslugify uslugify_encoded uslugify_cased uslugify_cased_encoded gfm gfm_encoded",
        "pymdownx.superfences": "fence_code_format fence_div_format",
        "pymdownx.emoji": "emojione gemoji twemoji to_alt to_png to_png_sprite to_svg to_svg_sprite",
        "pymdownx.arithmatex": "fence_generic_format fence_mathjax_format fence_mathjax_preview_format "
        "inline_generic_format inline_mathjax_format inline_mathjax_preview_format",
        "material.extensions.emoji": "twemoji to_svg",
        "materialx.emoji": "twemoji to_svg",
        "zensical.extensions.emoji": "twemoji to_svg",
    }.items()
    for name in names.split()
}
# These third-party extensions only change how text is parsed, so they need no trust.
HARMLESS = (
    *("mdx_truly_sane_lists", "mdx_breakless_lists", "mdx_math", "mdx_linkify"),
    *("markdown_callouts.callouts", "markdown_callouts.github_callouts"),
)
# The processors of these packages are known to show what the author wrote, or have support of their own in mdsel.
_KNOWN_PROCESSORS = (
    *("markdown.", "pymdownx.", "mdsel_ext.", "mkdocs.", "properdocs.", "zensical.", "material."),
    *("mkdocstrings.", "mkdocs_autorefs.", "markdown_exec.", *HARMLESS),
)
# These are the exceptions among them. They change URLs or attributes in the finished HTML.
_REWRITING_PROCESSORS = ("pymdownx.b64", "pymdownx.pathconverter", "pymdownx.striphtml")


def is_known_processor(processor: object) -> bool:
    """Return whether mdsel knows what one of a Markdown instance's processors does to a page."""
    module = type(processor).__module__
    return module.startswith(_KNOWN_PROCESSORS) and module not in _REWRITING_PROCESSORS


def toc_marker_of(extensions: Mapping[str, Mapping[str, Any]]) -> str:
    """Return the text that stands for a table of contents, given the options of a site's extensions."""
    options = {**extensions.get("markdown.extensions.toc", {}), **extensions.get("toc", {})}
    return str(options.get("marker", "[TOC]"))


def module_of(name: str) -> str:
    """Return the module of an extension that is named by its entry point, its module or `module:Class`."""
    entry = next((entry for entry in get_installed_extensions() if entry.name == name), None)
    return entry.module if entry else name.partition(":")[0]
