"""Building Markdown instances from a site's config. Without `--trust`, whatever is unsafe to load is skipped.

A tagged value is a config value with a YAML tag. The config reader leaves it unevaluated: `!relative $docs_dir`
arrives as `{YAML_TAG: "!relative", "value": "$docs_dir"}`. A directive is a line that an extension expands, such as
`::: package.module`.
"""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec
from typing import Any

from markdown import Markdown
from markdown.extensions import Extension
from markdown.util import get_installed_extensions

from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.errors import MdselError
from mdsel_ext.files import NO_CONFIG_ADVICE, TRUST_ADVICE, is_inside, outside_project, relative_path
from mdsel_ext.site.config import EXTENSION_NAMES, YAML_TAG, SiteConfig
from mdsel_ext.site.config_file import FILE_OPTIONS, FUNCTION_OPTIONS
from mdsel_ext.site.extensions import DEFAULT_EXTENSIONS, FACTORIES, FUNCTIONS, HARMLESS, KNOWN_PACKAGES, module_of
from mdsel_ext.site.plugins import enabled, traits_by_prefix, traits_of
from mdsel_ext.sources.files.directives import has_known_directives
from mdsel_ext.sources.files.foreign_code import ForeignCode, is_installed_path
from mdsel_ext.sources.files.icons import with_custom_icons

_HOST_PACKAGES = ("material.extensions.", "zensical.extensions.")


class _Skipped(Exception):
    """Raised to skip part of the config. The message is the reason, worded to follow "because"."""


class Extensions:
    """The Markdown extensions of one site.

    The warnings and `dependencies` grow as Markdown instances are built and used.
    """

    def __init__(self, site: SiteConfig, trust: bool, watch: InputWatch) -> None:
        self._warnings: dict[str, bool] = {}  # For each warning, whether it is relevant to every page.
        self.dependencies = Dependencies(watch)
        self._site = site
        self._trust = trust
        self._config_name = site.config_name
        self._listed = DEFAULT_EXTENSIONS if site.extensions is None else site.extensions
        tagged = list(_yaml_tagged_values(self._listed))
        # A bare `!relative` means the page's folder, so each folder then needs its own Markdown instance.
        self.vary_by_folder = any(value[YAML_TAG] == "!relative" and not value.get("value") for value in tagged)
        # The tag `!!python/name:module.function` names its function after the colon. Other tags give "".
        named_functions = {str(value[YAML_TAG]).partition(":")[2] for value in tagged}
        calls_unknown_function = trust and not named_functions <= {"", *FUNCTIONS, *FACTORIES}
        has_unknown_extension = not all(_is_safe_module(module_of(name)) for name in self._listed if _should_load(name))
        runs_unknown_code = has_unknown_extension or calls_unknown_function
        self._foreign = ForeignCode(site.root, trust, self.dependencies) if runs_unknown_code else None
        self._page_folder = site.docs_dir  # What a bare `!relative` means for the instance that is being built.

    def running(self) -> AbstractContextManager[None]:
        """Return the context in which to build and use the Markdown instances. It tracks what unknown code reads."""
        return self._foreign.running() if self._foreign else nullcontext()

    def build(self, file: str) -> Markdown:
        """Return a new Markdown instance for the page at this path in the docs folder.

        An extension that is unsafe or not installed is skipped with a warning. One that fails raises BAD_CONFIG.
        """
        self._page_folder = os.path.dirname(os.path.join(self._site.docs_dir, file))
        md = Markdown()
        for name, options in self._listed.items():
            try:
                if _should_load(name):
                    self._check_name(name)
                    md.registerExtensions([name], {name: self._options(name, options)})
                    self._track_module(module_of(name))
            except _Skipped as reason:
                self._skip(name, str(reason))
            except ImportError as error:
                # `error.name` is the missing module. It is a dependency unless it is the extension or its package.
                is_dependency = error.name and not f"{module_of(name)}.".startswith(f"{error.name}.")
                self._skip(name, _not_installed(f"its dependency {error.name}" if is_dependency else "it"))
            except Exception as error:  # An extension may raise any exception for options that it does not accept.
                kind = type(error).__name__
                cause = f"unknown option {error}" if isinstance(error, KeyError) else f"{kind}: {error}"
                message = f"{self._config_name}: the extension {name} cannot be set up ({cause}). Check its options."
                raise MdselError("BAD_CONFIG", f"{message} {NO_CONFIG_ADVICE}", file=self._config_name) from error
        return md.reset()

    def _skip(self, name: str, reason: str) -> None:
        self._warn(f"the extension {name}", reason, for_every_page=not has_known_directives(name))

    def warnings_for(self, has_directives: bool) -> list[str]:
        """Return the warnings that are relevant to a page, which depends on whether the page has directives."""
        return [warning for warning, for_every_page in self._warnings.items() if for_every_page or has_directives]

    def _warn(self, what: str, reason: str, for_every_page: bool = True) -> None:
        """Warn that part of the config was skipped, either on every page or only on the pages with directives."""
        self._warnings[f"{self._config_name}: {what} was skipped, because {reason}"] = for_every_page

    def _check_name(self, name: str) -> None:
        """Raise `_Skipped` if the extension with this name must not be loaded."""
        module, _, attribute = name.partition(":")
        if module.startswith(_HOST_PACKAGES):
            raise _Skipped("it works only inside its site generator. Run `mdsel build` to use it.")
        if self._trust:
            return
        if traits_of(module_of(name).partition(".")[0]).imports_modules:
            raise _Skipped(f"it imports the modules that pages name. {TRUST_ADVICE}")
        if any(entry_point.name == name for entry_point in get_installed_extensions()):
            return  # The user installed a package that registers this name as a Markdown extension.
        package = module.partition(".")[0]
        is_installed = PathFinder.find_spec(package, list(filter(is_installed_path, sys.path))) is not None
        if name in HARMLESS and is_installed:
            return
        if not _is_safe_module(module):
            is_in_project = PathFinder.find_spec(package, [self._site.root]) is not None
            if not (is_installed or is_in_project or (package.isidentifier() and find_spec(package))):
                raise _Skipped(_not_installed("it"))
            raise _Skipped(f"it could run code or read files. {TRUST_ADVICE}")
        # Python-Markdown calls whatever `module:name` refers to, which could be anything that the module imported.
        if attribute:
            named = getattr(import_module(module), attribute, None)
            if not (isinstance(named, type) and issubclass(named, Extension)):
                raise _Skipped(f"it is not an extension class. Check the name after the colon. {TRUST_ADVICE}")

    def _options(self, name: str, written: Mapping[str, Any]) -> dict[str, Any]:
        """Return the options to pass to an extension, given those that are written in the config."""
        try:
            options: dict[str, Any] = self._resolve(written)
        except _Skipped as reason:
            self._warn(f"the configuration of {name}", str(reason))
            options = {}
        if name.startswith("pymdownx.snippets"):  # Its paths must not depend on the working directory.
            bases = options.get("base_path") or "."
            bases = [bases] if isinstance(bases, str) else bases
            options["base_path"] = [os.path.join(self._site.root, base) for base in bases]
        # The plugin markdown-exec does not run here, but its fences must still be parsed as code.
        exec_languages = [language for plugin, _ in enabled(self._site) for language in plugin.exec_languages]
        if name.startswith("pymdownx.superfences") and exec_languages:
            fences = [{"name": language, "class": language, "validator": _accepts_exec} for language in exec_languages]
            options["custom_fences"] = [*fences, *(options.get("custom_fences") or ())]
        if name.startswith("pymdownx.emoji"):
            return with_custom_icons(options, self._may_read_icon, self.dependencies)
        return options

    def _may_read_icon(self, path: str) -> bool:
        """Return whether an icon or a folder of icons may be read, and add a warning if it may not."""
        if self._trust or not os.path.islink(path) or is_inside(path, self._site.root):
            return True
        self._warn(f"the icon symlink {relative_path(path, self._site.root)}", outside_project("its target").message)
        return False

    def _resolve(self, value: Any, key: str = "") -> Any:
        """Return the value of the option `key` with its tagged values evaluated, at any depth.

        Raise `_Skipped` if the value itself is refused. A refused item inside it is dropped with a warning.
        """
        if isinstance(value, dict) and YAML_TAG in value:
            return self._resolve_tag(value[YAML_TAG], value.get("value"))
        if key in FUNCTION_OPTIONS and value and isinstance(value, str):
            raise _Skipped("its value is not a function. Name the function with the tag !!python/name.")
        if key in FILE_OPTIONS and not self._trust:
            raise _Skipped(f"it could read or write files. {TRUST_ADVICE}")
        if not isinstance(value, dict | list):
            return self._icon_folder(value) if key == "custom_icons" else value
        resolved = {}  # A list is handled as a mapping from its indexes. Its items belong to the option `key`.
        for name_or_index, item in value.items() if isinstance(value, dict) else enumerate(value):
            option = name_or_index if isinstance(name_or_index, str) else key
            try:
                resolved[name_or_index] = self._resolve(item, option)
            except _Skipped as reason:
                self._warn(f"the option {option}", str(reason))
                if name_or_index == "validator":
                    resolved[name_or_index] = _accepts_all
        return resolved if isinstance(value, dict) else list(resolved.values())

    def _icon_folder(self, folder: object) -> str:
        """Return the full path of a folder in `custom_icons`, or raise `_Skipped` if it may not be read."""
        path = os.path.join(self._site.root, str(folder))
        if not self._trust and not is_inside(path, self._site.root):
            raise _Skipped(f"{folder} is outside the project's folder. {TRUST_ADVICE}")
        return path

    def _resolve_tag(self, tag: str, value: Any) -> Any:
        """Evaluate a value with the tag `!relative` or `!!python/...`, or raise `_Skipped` if that is not allowed."""
        kind, _, name = tag.partition(":")
        if tag == "!relative":
            prefix, _, rest = str(value).partition("/")
            bases = {"$config_dir": self._site.root, "$docs_dir": self._site.docs_dir, "": self._page_folder}
            if prefix not in bases:
                raise _Skipped("the path after !relative must be empty, or start with $config_dir or $docs_dir.")
            return os.path.join(bases[prefix], rest)
        # For each supported tag, these are the functions that it may name without trust.
        allowed = {"!!python/name": FUNCTIONS, "!!python/object/apply": FACTORIES, "!!python/object/new": set()}
        if kind not in allowed:
            raise _Skipped(f"mdsel does not support the YAML tag {tag}. Use a plain value instead.")
        if not self._trust and name not in allowed[kind]:
            raise _Skipped(f"{tag} could run code. {TRUST_ADVICE}")
        module, _, attribute = name.rpartition(".")
        try:
            function = getattr(import_module(module or "builtins"), attribute)
        except (ImportError, AttributeError):
            raise _Skipped(_not_installed(name)) from None
        self._track_module(module)
        if kind == "!!python/name":
            return function
        # The other tags call the function. Their value is a list of arguments, or a mapping with `args` and `kwds`.
        call = self._resolve(value if isinstance(value, dict) else {"args": value or []})
        return function(*call.get("args", ()), **call.get("kwds", {}))

    def _track_module(self, name: str) -> None:
        if self._foreign:
            self._foreign.track_module(name)


def _is_safe_module(module: str) -> bool:
    """Return whether a module is in a known package. `pymdownx.b64` is excepted, because it can read any file."""
    return module.startswith(KNOWN_PACKAGES) and module != "pymdownx.b64"


def _not_installed(subject: str) -> str:
    """Return the reason for skipping something that cannot be imported."""
    return f"{subject} is not installed. Install it in the same environment as mdsel."


def _accepts_all(*_: object) -> bool:
    """Accept any fence options, in place of a validator that was skipped.

    Without a validator, a fence with options would not be recognised, and its code would be parsed as Markdown.
    """
    return True


def _accepts_exec(language: str, inputs: Mapping[str, str], *_: object) -> bool:
    """Accept a fence that has the option `exec`, in place of the validator of the plugin that runs such fences."""
    return "exec" in inputs


def _should_load(name: str) -> bool:
    """Return False for an extension that is skipped silently: mdsel's own, or one that changes no block or text."""
    return name not in EXTENSION_NAMES and not any(plugin.only_decorates for plugin in traits_by_prefix([name]))


def _yaml_tagged_values(value: object) -> Iterator[dict[str, Any]]:
    """Yield each value with a YAML tag, such as `!relative` or `!!python/name:...`, at any depth in a config value."""
    if isinstance(value, dict) and YAML_TAG in value:
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _yaml_tagged_values(item)
