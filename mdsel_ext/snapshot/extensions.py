"""The extensions that a snapshot's pages are rendered with: known ones, with options that reach no file and no code.

Settings pass through here when they are written, and again when they are read.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from mdsel_ext.site.config import OWN_NAMES
from mdsel_ext.site.config_file import TAG
from mdsel_ext.site.extensions import FACTORIES, FUNCTIONS, HARMLESS, module_of

_KNOWN_PACKAGES = ("markdown.extensions.", "pymdownx.")
# These read files, and their work is done, or needs the project.
_OMITTED_EXTENSIONS = ("pymdownx.snippets", "pymdownx.b64", "pymdownx.pathconverter", "markdown.extensions.meta")
_OMITTED_OPTIONS = ("options", "cssfile", "tagsfile", "pygments_formatter")
_DROPPED = object()


def portable_extensions(extensions: Mapping[str, Any]) -> dict[str, Any]:
    """Options are as a host has them, with functions, or as a config's reader does, with tags."""
    return {name: _to_json(options or {}) for name, options in extensions.items() if _is_portable(name, options)}


def has_others(extensions: Iterable[str]) -> bool:
    """Whether some of these are not known, so that a reader of the snapshot will lack them."""
    return not all(name in OWN_NAMES or module_of(name).startswith(_KNOWN_PACKAGES) for name in extensions)


def _is_portable(name: str, options: object) -> bool:
    module = module_of(name)
    is_known = (module.startswith(_KNOWN_PACKAGES) or module in HARMLESS) and not module.startswith(_OMITTED_EXTENSIONS)
    return is_known and (options is None or (isinstance(options, Mapping) and TAG not in options))


def _to_json(value: Any) -> Any:
    if isinstance(value, partial) and value.func.__module__ == "pymdownx.slugs":
        return {TAG: "!!python/object/apply:pymdownx.slugs.slugify", "value": {"kwds": _to_json(value.keywords)}}
    if callable(value):
        name = f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', '')}"
        return {TAG: f"!!python/name:{name}", "value": ""} if name in FUNCTIONS else _DROPPED
    if isinstance(value, Mapping):
        if TAG in value and str(value[TAG]).partition(":")[2] not in (*FUNCTIONS, *FACTORIES):
            return _DROPPED
        items = ((str(key), _to_json(item)) for key, item in value.items() if key not in _OMITTED_OPTIONS)
        return {key: item for key, item in items if item is not _DROPPED}
    if isinstance(value, list | tuple):
        return [item for item in map(_to_json, value) if item is not _DROPPED]
    return value if value is None or isinstance(value, str | int | float) else _DROPPED
