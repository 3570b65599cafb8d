"""The extensions that parse the Markdown of a deployed page. None of them reads a file."""

from typing import Any

# The extension toc is left out, because it would invent ids that the deployed page lacks.
HTML_EXTENSIONS: dict[str, dict[str, Any]] = {
    **{name: {} for name in ("abbr", "admonition", "attr_list", "def_list", "footnotes", "md_in_html")},
    **{name: {} for name in ("sane_lists", "tables", "pymdownx.blocks.html", "pymdownx.details", "pymdownx.tasklist")},
    # A paragraph in escaped brackets would be maths if `\[` could open a block.
    "pymdownx.arithmatex": {"generic": True, "block_syntax": ["dollar"]},
    "pymdownx.quotes": {},  # Without it, two quotes in a row would become one.
    "pymdownx.superfences": {"relaxed_headers": True},
    "pymdownx.tabbed": {"alternate_style": True},
}
