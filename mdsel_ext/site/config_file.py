"""Reading a site's config file into plain data, without running any code that it names."""

import os
import re
from collections.abc import Iterable
from typing import Any

import tomli
import yaml

from mdsel_ext.dependencies import VARIABLE, Dependencies
from mdsel_ext.errors import check_choice
from mdsel_ext.files import decode, file_error, is_inside, outside_project
from mdsel_ext.site.config import EXTENSION_NAMES, SiteConfig, as_list, check_sections, patterns
from mdsel_ext.site.plugins import traits_of
from mdsel_ext.text.words import MODES

# A tagged YAML value is stored as {YAML_TAG: the tag, "value": the value after the tag}.
YAML_TAG = "!"
# The extension options whose value is a Python function.
FUNCTION_OPTIONS = ("emoji_index", "emoji_generator", "format", "validator", "slugify")
# The options of the code highlighters that can make them read or write files.
FILE_OPTIONS = ("cssfile", "tagsfile", "pygments_formatter")
_PYTHON = "tag:yaml.org,2002:python/"
_MAX_VALUES = 1_000_000

# The extensions that Zensical uses when its config lists none, as a TOML config would write them.
_ZENSICAL_DEFAULTS: dict[str, Any] = {
    **{name: {} for name in ("abbr", "admonition", "attr_list", "def_list", "footnotes", "md_in_html")},
    "toc": {"permalink": True},
    "pymdownx": {
        **{name: {} for name in ("betterem", "caret", "details", "inlinehilite", "keys", "magiclink", "mark")},
        **{name: {} for name in ("smartsymbols", "tilde")},
        "arithmatex": {"generic": True},
        "emoji": {
            "emoji_generator": "zensical.extensions.emoji.to_svg",
            "emoji_index": "zensical.extensions.emoji.twemoji",
        },
        "highlight": {"anchor_linenums": True, "line_spans": "__span", "pygments_lang_class": True},
        "superfences": {"custom_fences": [{"name": "mermaid", "class": "mermaid"}]},
        "tabbed": {"alternate_style": True, "combine_header_slug": True},
        "tasklist": {"custom_checkbox": True},
    },
}


def read_config(path: str, display_path: str, trust: bool, dependencies: Dependencies, host: str = "") -> SiteConfig:
    """Read a YAML or TOML config, and raise MdselError if it is unreadable or invalid.

    Without `trust`, symlinks and INHERIT must stay inside the config's folder. `host` overrides the site generator that
    the config implies. The files and environment variables that are read are added to `dependencies`.
    """
    reader = _ConfigReader(os.path.dirname(path), trust, dependencies)
    read = reader.read_toml if path.endswith(".toml") else reader.read_yaml
    try:
        return _site_config(reader.plain(read(path, display_path)), path, host)
    # The constructor of a bad tagged value, such as `!!bool maybe`, can raise almost any kind of exception.
    except (RecursionError, yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError, re.error) as error:
        raise file_error("BAD_CONFIG", display_path, _describe(error)) from None


def _describe(error: Exception) -> str:
    """Return the message for an exception that was raised while a config was read."""
    if isinstance(error, RecursionError):
        return "the config is nested too deeply, or contains itself through a YAML alias."
    if isinstance(error, yaml.MarkedYAMLError) and (mark := error.problem_mark):
        return f"the config is not valid: {error.problem} ({mark.name}, line {mark.line + 1})."
    if isinstance(error, yaml.YAMLError | ValueError | re.error):
        return f"the config is not valid: {error}"
    return f"a value in the config cannot be read ({error}). Check its type and its YAML tag."


class _ConfigReader:
    """A reader for one config and the configs that it inherits from."""

    def __init__(self, root: str, trust: bool, dependencies: Dependencies) -> None:
        self._dependencies = dependencies
        self._root = root
        self._trust = trust
        self._value_count = 0

    def _read_text(self, path: str, display_path: str) -> str:
        self._dependencies.is_file(path)
        if not self._trust and not is_inside(path, self._root):
            raise outside_project(f"{display_path}: the target of this symlink", display_path)
        return decode(self._dependencies.read(path, display_path), display_path)

    def read_toml(self, path: str, display_path: str) -> Any:
        """Return the settings of a TOML config, which may be inside a `[project]` table."""
        values = tomli.loads(self._read_text(path, display_path))  # Zensical reads TOML 1.1, and tomllib does not.
        return values.get("project", values)

    def read_yaml(self, path: str, display_path: str, inheritors: tuple[str, ...] = ()) -> Any:
        """Return the settings of a YAML config, merged over those of the config that its INHERIT names.

        `inheritors` holds the real paths of the configs that led to this one, so that a cycle is detected.
        """

        class Loader(yaml.SafeLoader):
            """A loader for this file alone, because PyYAML registers constructors on the class."""

        Loader.add_constructor("!ENV", self._construct_env)
        Loader.add_multi_constructor("", _construct_tagged)
        loader = Loader(self._read_text(path, display_path))
        loader.name = display_path
        values = self.plain(loader.get_single_data() or {})
        if not isinstance(values, dict) or not (inherit := values.pop("INHERIT", None)):
            return values
        parent = os.path.normpath(os.path.join(os.path.dirname(path), str(inherit)))
        if not self._trust and not is_inside(parent, self._root):
            raise outside_project(f"{display_path}: the inherited config {inherit}", display_path)
        if not self._dependencies.is_file(parent):
            raise ValueError(f"INHERIT names {inherit}, which does not exist. The path is relative to {display_path}.")
        if os.path.realpath(parent) in inheritors:
            raise ValueError(f"INHERIT names {inherit}, which leads back to {display_path}. Remove the cycle.")
        parent_display_path = os.path.normpath(os.path.join(os.path.dirname(display_path), str(inherit)))
        return _merge(self.read_yaml(parent, parent_display_path, (*inheritors, os.path.realpath(path))), values)

    def _construct_env(self, loader: Any, node: Any) -> Any:
        """Construct the value of `!ENV NAME` or `!ENV [NAME, OTHER_NAME, default]`, as MkDocs does."""
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        names, default = (items[:-1], items[-1]) if len(items) > 1 else (items, None)
        for name in map(loader.construct_scalar, names):
            self._dependencies.track(VARIABLE, name)
            if name in os.environ:
                tag = loader.resolve(yaml.ScalarNode, os.environ[name], (True, False))
                return loader.construct_object(yaml.ScalarNode(tag, os.environ[name]))
        return None if default is None else loader.construct_object(default, deep=True)

    def plain(self, value: Any) -> Any:
        """Return a copy of a value that is serialisable as JSON.

        YAML aliases can make a small file expand into a huge value, so the number of values is limited.
        """
        self._value_count += 1
        if self._value_count > _MAX_VALUES:
            raise ValueError(f"its size exceeds the limit of {_MAX_VALUES:,} values. Use fewer YAML aliases.")
        if isinstance(value, dict):
            return {str(key): self.plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.plain(item) for item in value]
        return value if value is None or isinstance(value, str | int | float) else str(value)


def _construct_tagged(loader: Any, tag: str, node: Any) -> Any:
    """Construct a value with an unknown YAML tag as a `{YAML_TAG: ..., "value": ...}` mapping, which runs no code."""
    if isinstance(node, yaml.ScalarNode):
        value = loader.construct_scalar(node)
    else:
        construct = loader.construct_sequence if isinstance(node, yaml.SequenceNode) else loader.construct_mapping
        value = construct(node, deep=True)
    is_plain = tag in (f"{_PYTHON}tuple", f"{_PYTHON}str")
    return value if is_plain else {YAML_TAG: tag.replace(_PYTHON, "!!python/"), "value": value}


def _merge(parent: Any, child: Any) -> Any:
    """Merge a config's values over the inherited ones. Mappings are merged recursively, and other values replaced."""
    if not (isinstance(parent, dict) and isinstance(child, dict)) or YAML_TAG in parent or YAML_TAG in child:
        return child
    return {**parent, **{key: _merge(parent.get(key), value) for key, value in child.items()}}


def _site_config(values: Any, path: str, host: str) -> SiteConfig:
    """Validate the settings of the config at `path`, and build a SiteConfig from them."""
    root, config_name = os.path.split(path)
    if not isinstance(values, dict):
        raise ValueError("the top level must be a mapping of settings.")

    def text(name: str, settings: Any = values) -> str | None:
        """Return a setting as a string, or None if it is missing or empty."""
        value = settings.get(name)
        if isinstance(value, dict | list):
            raise ValueError(f"{name} must be text, not a list or a mapping.")
        return None if value in (None, "") else str(value)

    listed = values.get("markdown_extensions")
    is_toml = config_name.endswith(".toml")
    host = host or _implied_host(config_name, () if is_toml else _options_by_name("markdown_extensions", listed))
    builtins = ["toc", "tables", "pymdownx.superfences" if host == "zensical" else "fenced_code"]
    if listed is None and host == "zensical":
        listed = _from_toml(_ZENSICAL_DEFAULTS)
    elif is_toml:
        listed = _from_toml(listed)
    extensions = {**{name: {} for name in builtins}, **_options_by_name("markdown_extensions", listed)}
    plugins = _enabled_plugins(values.get("plugins"))
    plugin = plugins.get("mdsel", {})
    if plugin.get("exclude"):
        plugin["exclude"] = as_list(plugin["exclude"])
    check_sections(plugin.get("sections"))
    for name in ("base_url", "preamble", "description"):
        if plugin.get(name) is not None:
            plugin[name] = text(name, plugin)
    for name, options in plugins.items():
        if excludes := traits_of(name).excludes:
            excludes(options)  # This reports a bad pattern as an error in the config.
    validation = _mapping(values.get("validation"))
    link_validation = _mapping(validation.get("links"))
    for lines in (text("exclude_docs"), text("draft_docs"), "\n".join(plugin.get("exclude") or ())):
        patterns(lines or "")  # This too reports a bad pattern as an error in the config.
    mdsel_options = (plugin, *(extensions.get(name, {}) for name in EXTENSION_NAMES))
    words = next((options["words"] for options in mdsel_options if options.get("words")), "cjk")
    has_flat_urls = any(traits_of(name).flat_urls for name in plugins)
    theme = values.get("theme")
    custom_dir = text("custom_dir", _mapping(theme))
    return SiteConfig(
        root=root,
        docs_dir=os.path.normpath(os.path.join(root, text("docs_dir") or "docs")),
        config_name=config_name,
        site_name=text("site_name"),
        site_description=text("site_description"),
        site_url=text("site_url"),
        use_directory_urls=values.get("use_directory_urls") is not False and not has_flat_urls,
        repo_url=text("repo_url"),
        absolute_links=link_validation.get("absolute_links", validation.get("absolute_links")) == "relative_to_docs",
        hooks=as_list(values.get("hooks")),
        exclude_docs=text("exclude_docs"),
        draft_docs=text("draft_docs"),
        theme=str(theme if isinstance(theme, str) else _mapping(theme).get("name", "mkdocs")),
        custom_dir=custom_dir and os.path.join(root, custom_dir),
        nav=values.get("nav"),
        plugins=plugins,
        extensions=extensions,
        words=check_choice("words", words, MODES),
        host=host,
        site_dir=os.path.normpath(os.path.join(root, text("site_dir") or "site")),
    )


def _implied_host(config_name: str, extensions: Iterable[str]) -> str:
    """Return the site generator that a config's name or extensions imply, or "" if they imply none."""
    is_named = config_name.startswith("zensical") or config_name.endswith(".toml")
    if is_named or any(name.startswith("zensical.") for name in extensions):
        return "zensical"
    return "properdocs" if config_name.startswith("properdocs") else ""


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _enabled_plugins(listed: Any) -> dict[str, dict[str, Any]]:
    """Return the options of each enabled plugin by name, including the plugins inside Material's groups.

    A config may have several groups, and each is disabled unless it sets `enabled`. The plugin mdsel is returned even
    if it is disabled.
    """
    plugins: dict[str, dict[str, Any]] = {}
    for item in listed if isinstance(listed, list) else [listed]:
        for written, options in _options_by_name("plugins", [item] if isinstance(listed, list) else item).items():
            name = written.removeprefix("material/")
            if traits_of(name).is_group:
                plugins.update(_enabled_plugins(options.get("plugins")) if options.get("enabled") else {})
            elif options.get("enabled", True) or name == "mdsel":
                plugins[name] = options
    return plugins


def _options_by_name(setting: str, listed: Any) -> dict[str, dict[str, Any]]:
    """Normalise the value of `plugins` or `markdown_extensions` into a mapping from each name to its options.

    The value is either such a mapping already, or a list of names and one-item mappings.
    """
    named: dict[str, dict[str, Any]] = {}
    for item in listed if isinstance(listed, list) else [listed or {}]:
        if not (isinstance(item, dict) or (isinstance(item, str) and isinstance(listed, list))):
            raise ValueError(f"{setting} must be a list or a mapping of names.")
        for name, options in item.items() if isinstance(item, dict) else [(item, None)]:
            if name == YAML_TAG:
                named[f"{options}"] = {}
                break
            if options and not isinstance(options, dict):
                raise ValueError(f"the options of {name} in {setting} must be a mapping.")
            named[name] = options or named.get(name, {})
    return named


def _from_toml(listed: Any, prefix: str = "") -> Any:
    """Convert the `markdown_extensions` of a TOML config into the form that a YAML config has.

    TOML nests dotted names, so `pymdownx.blocks.tab` has to be joined again.
    """
    if not isinstance(listed, dict):
        return _tag_functions(listed)
    flat = {}
    for name, options in listed.items():
        is_package = prefix + name in ("pymdownx", "pymdownx.blocks", "zensical", "zensical.extensions")
        if is_package and isinstance(options, dict):
            flat.update(_from_toml(options, f"{prefix}{name}."))
        else:
            flat[prefix + name] = _tag_functions(options)
    return flat


def _tag_functions(value: Any, key: str = "") -> Any:
    """Convert the functions in TOML options into tagged values. TOML writes one as its name or as {object, kwds}."""
    if key in FUNCTION_OPTIONS:
        if isinstance(value, str):
            return {YAML_TAG: f"!!python/name:{value}", "value": ""}
        if isinstance(value, dict):
            name = value.get("object", "pymdownx.slugs.slugify" if key == "slugify" else "")
            return {YAML_TAG: f"!!python/object/apply:{name}", "value": {"kwds": value.get("kwds", {})}}
    if isinstance(value, dict):
        return {name: _tag_functions(item, name) for name, item in value.items()}
    return [_tag_functions(item) for item in value] if isinstance(value, list) else value
