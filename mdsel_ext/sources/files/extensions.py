"""Making a Markdown instance from a site's settings, running only code that is known to be harmless."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from typing import Any

from markdown import Markdown
from markdown.extensions import Extension
from markdown.util import get_installed_extensions

from mdsel_ext.errors import MdselError
from mdsel_ext.files import Watch, is_inside
from mdsel_ext.sources.files.config import FUNCTION_OPTIONS, TAG
from mdsel_ext.sources.site_config import OWN_NAMES, Site

DEFAULT_EXTENSIONS: dict[str, dict[str, Any]] = {
    **{
        name: {} for name in ("abbr", "admonition", "attr_list", "def_list", "footnotes", "md_in_html", "tables", "toc")
    },
    **{f"pymdownx.{name}": {} for name in ("details", "blocks.admonition", "blocks.details")},
    "pymdownx.superfences": {"relaxed_headers": True},
    "pymdownx.tabbed": {"alternate_style": True},
    "pymdownx.blocks.tab": {"alternate_style": True},
}

_FACTORIES = {
    "pymdownx.slugs.slugify",
    "pymdownx.arithmatex.arithmatex_fenced_format",
    "pymdownx.arithmatex.arithmatex_inline_format",
}
_FUNCTIONS = {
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
# These read or write files of the config's choosing.
_FILE_EXTENSIONS = ("pymdownx.b64",)
_FILE_OPTIONS = ("cssfile", "tagsfile", "pygments_formatter")


class _Skipped(Exception):
    """A part of the config that is left out, and why."""


class Builder:
    """`warnings` and `dependencies` are complete once it has built an instance."""

    def __init__(self, site: Site, trust: bool, page_folder: str) -> None:
        self.warnings: dict[str, None] = {}
        self.dependencies: dict[str, str | None] = {}
        self._site = site
        self._trust = trust
        self._page_folder = page_folder
        self._config = site.settings.get("config")
        if trust and site.settings and site.root not in sys.path:
            sys.path.append(site.root)

    def __call__(self) -> Markdown:
        md = Markdown()
        for name, options in self._site.settings.get("extensions", DEFAULT_EXTENSIONS).items():
            try:
                if name not in OWN_NAMES:
                    self._check_name(name)
                    md.registerExtensions([name], {name: self._options(name, options)})
                    self._note_module(name.partition(":")[0])
            except _Skipped as reason:
                self._warn(f"the extension {name}", str(reason))
            except ImportError:
                self._warn(f"the extension {name}", "it is not installed.")
            except Exception as error:  # An extension raises what it likes for options that it does not take.
                cause = (
                    f"it has no option {error}" if isinstance(error, KeyError) else f"{type(error).__name__}: {error}"
                )
                message = f"{self._config}: the extension {name} cannot be set up: {cause}."
                raise MdselError("BAD_CONFIG", message, file=self._config) from error
        return md.reset()

    def _warn(self, what: str, reason: str) -> None:
        self.warnings[f"{self._config}: {what} was skipped: {reason}"] = None

    def _check_name(self, name: str) -> None:
        module, _, attribute = name.partition(":")
        if self._trust or any(entry.name == name for entry in get_installed_extensions()):
            return
        if not module.startswith(("markdown.extensions.", "pymdownx.")) or module in _FILE_EXTENSIONS:
            raise _Skipped("it is not installed under that name, or could run code or read files; --trust loads it.")
        # `module:name` is called, and a module holds whatever it imported.
        named = getattr(import_module(module), attribute, None) if attribute else Extension
        if not (isinstance(named, type) and issubclass(named, Extension)):
            raise _Skipped("it is no extension class; --trust loads it.")

    def _options(self, name: str, written: dict[str, Any]) -> dict[str, Any]:
        try:
            options: dict[str, Any] = self._resolved(written)
        except _Skipped as reason:
            self._warn(f"the options of {name}", str(reason))
            options = {}
        if name.startswith("pymdownx.snippets"):
            bases = options.get("base_path") or "."
            options["base_path"] = [
                os.path.join(self._site.root, base) for base in ([bases] if isinstance(bases, str) else bases)
            ]
        return options

    def _resolved(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict) and TAG in value:
            return self._tagged(value[TAG], value.get("value"))
        if key in FUNCTION_OPTIONS and value and isinstance(value, str):
            raise _Skipped("it must be a function, given with !!python/name.")
        if key in _FILE_OPTIONS and not self._trust:
            raise _Skipped("it could read or write files; --trust allows that.")
        if not isinstance(value, dict | list):
            return self._icon_folder(value) if key == "custom_icons" else value
        resolved = {}
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            label = name if isinstance(name, str) else key
            try:
                resolved[name] = self._resolved(item, label)
            except _Skipped as reason:
                self._warn(f"the option {label}", str(reason))
        return resolved if isinstance(value, dict) else list(resolved.values())

    def _icon_folder(self, folder: object) -> str:
        path = os.path.join(self._site.root, str(folder))
        if not self._trust and not is_inside(path, self._site.root):
            raise _Skipped("it is outside the project's folder; --trust allows that.")
        return path

    def _tagged(self, tag: str, value: Any) -> Any:
        kind, _, name = tag.partition(":")
        if tag == "!relative":
            prefix, _, rest = str(value).partition("/")
            bases = {"$config_dir": self._site.root, "$docs_dir": self._site.docs_dir, "": self._page_folder}
            if prefix not in bases:
                raise _Skipped("!relative takes $config_dir, $docs_dir or nothing.")
            return os.path.join(bases[prefix], rest)
        allowed = {"!!python/name": _FUNCTIONS, "!!python/object/apply": _FACTORIES, "!!python/object/new": set()}
        if kind not in allowed:
            raise _Skipped(f"the tag {tag} is not known.")
        if not self._trust and name not in allowed[kind]:
            raise _Skipped(f"{tag} could run code; --trust allows that.")
        module, _, attribute = name.rpartition(".")
        try:
            function = getattr(import_module(module or "builtins"), attribute)
        except (ImportError, AttributeError):
            raise _Skipped(f"{name} is not installed.") from None
        self._note_module(module)
        if kind == "!!python/name":
            return function
        call = self._resolved(value if isinstance(value, dict) else {"args": value or []})
        return function(*call.get("args", ()), **call.get("kwds", {}))

    def _note_module(self, name: str) -> None:
        """A site's own module has no version, so pages depend on its file."""
        path = getattr(sys.modules.get(name), "__file__", None)
        if self._trust and path:
            self.dependencies[path] = Watch().digest(path)
