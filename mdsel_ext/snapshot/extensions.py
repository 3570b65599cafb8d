"""Choosing the Markdown extensions that a snapshot's pages are rendered with.

Only known extensions are kept, and only options that cannot read a file or run arbitrary code. The settings pass
through this filter when a snapshot is written, and again when it is read.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from mdsel_ext.site.config import EXTENSION_NAMES, YAML_TAG
from mdsel_ext.site.config_file import FILE_OPTIONS
from mdsel_ext.site.extensions import FACTORIES, FUNCTIONS, HARMLESS, KNOWN_PACKAGES, module_of

# These extensions read files, so their work is either already done or impossible without the project.
_OMITTED_EXTENSIONS = ("pymdownx.snippets", "pymdownx.b64", "pymdownx.pathconverter", "markdown.extensions.meta")
_OMITTED_OPTIONS = ("options", *FILE_OPTIONS)  # In pymdownx.emoji, `options` names folders of icons.
_DROPPED = object()


def portable_extensions(extensions: Mapping[str, Any]) -> dict[str, Any]:
    """Return the extensions that are safe to store in a snapshot, with their options as JSON values.

    Options that MkDocs loaded contain real functions. Those that mdsel read contain a mapping with the function's YAML
    tag instead, such as `{"!": "!!python/name:module.function"}`. Both are returned in the second form.
    """
    return {name: _to_json(options or {}) for name, options in extensions.items() if _is_portable(name, options)}


def has_unknown_extensions(extensions: Iterable[str]) -> bool:
    """Return whether any of these extensions is unknown, so that a reader of the snapshot may lack it."""
    return not all(name in EXTENSION_NAMES or module_of(name).startswith(KNOWN_PACKAGES) for name in extensions)


def _is_portable(name: str, options: object) -> bool:
    """Return whether an extension is known and safe, and its options are absent or a plain mapping."""
    module = module_of(name)
    is_known = (module.startswith(KNOWN_PACKAGES) or module in HARMLESS) and not module.startswith(_OMITTED_EXTENSIONS)
    return is_known and (options is None or (isinstance(options, Mapping) and YAML_TAG not in options))


def _to_json(value: Any) -> Any:
    """Convert an option's value to JSON data, with known functions as YAML tags.

    Return `_DROPPED` for a value that is unsafe or cannot be stored. Such values are removed from lists and
    mappings.
    """
    if isinstance(value, partial) and value.func.__module__ == "pymdownx.slugs":
        return {YAML_TAG: "!!python/object/apply:pymdownx.slugs.slugify", "value": {"kwds": _to_json(value.keywords)}}
    if callable(value):
        name = f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', '')}"
        return {YAML_TAG: f"!!python/name:{name}", "value": ""} if name in FUNCTIONS else _DROPPED
    if isinstance(value, Mapping):
        if YAML_TAG in value:
            function_name = str(value[YAML_TAG]).partition(":")[2]
            if function_name not in (*FUNCTIONS, *FACTORIES):
                return _DROPPED
        items = ((str(key), _to_json(item)) for key, item in value.items() if key not in _OMITTED_OPTIONS)
        return {key: item for key, item in items if item is not _DROPPED}
    if isinstance(value, list | tuple):
        return [item for item in map(_to_json, value) if item is not _DROPPED]
    return value if value is None or isinstance(value, str | int | float) else _DROPPED
