"""Reading a site's config file into plain data, without running any code that it names.

A value with a YAML tag is kept as a "tagged value" and not evaluated. For example, `!relative $docs_dir` becomes
`{"!": "!relative", "value": "$docs_dir"}`.
"""

import os
import re
from collections.abc import Iterator
from typing import Any

import tomli
import yaml

from mdsel_ext.dependencies import VARIABLE, Dependencies
from mdsel_ext.errors import check_choice
from mdsel_ext.files import decode, file_error, is_inside, outside_project
from mdsel_ext.site.config import (
    EXTENSION_NAMES,
    LISTED_TWICE,
    YAML_TAG,
    SiteConfig,
    as_list,
    check_sections,
    checked_url,
    patterns,
)
from mdsel_ext.site.deployments import deployment_settings
from mdsel_ext.site.plugins import traits_of
from mdsel_ext.text.words import MODES

# The extension options whose value is a Python function.
FUNCTION_OPTIONS = ("emoji_index", "emoji_generator", "format", "validator", "slugify")
# The options of the code highlighters that can make them read or write files.
FILE_OPTIONS = ("cssfile", "tagsfile", "pygments_formatter")
_PYTHON_TAG = "tag:yaml.org,2002:python/"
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
        return _site_config(reader.json_copy(read(path, display_path)), path, host)
    # The constructor of a bad tagged value, such as `!!bool maybe`, can raise almost any kind of exception.
    except (RecursionError, yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError, re.error) as error:
        raise file_error("BAD_CONFIG", display_path, _describe(error)) from None


def _describe(error: Exception) -> str:
    """Return the message for an exception that was raised while a config was read."""
    if isinstance(error, RecursionError):
        return "the config is nested too deeply, or contains itself through a YAML alias. Remove the nesting or alias."
    if isinstance(error, yaml.MarkedYAMLError) and (mark := error.problem_mark):
        return f"the config is not valid YAML: {error.problem}. Check {mark.name}, line {mark.line + 1}."
    if isinstance(error, tomli.TOMLDecodeError):
        return f"the config is not valid TOML: {error}. Correct the syntax there."
    if isinstance(error, re.error):
        return f"the regular expression {error.pattern!r} in a plugin's options is not valid ({error}). Correct it."
    if isinstance(error, yaml.YAMLError | ValueError):
        return f"the config is not valid: {error}"
    return f"a value in the config cannot be read ({error}). Search the config for it, and check its type and YAML tag."


class _ConfigReader:
    """A reader for one config and the configs that it inherits from."""

    def __init__(self, root: str, trust: bool, dependencies: Dependencies) -> None:
        self._dependencies = dependencies
        self._root = root
        self._trust = trust
        self._value_count = 0

    def _read_text(self, path: str, display_path: str) -> str:
        self._dependencies.is_file(path)  # This records a symlink's target, so that the cache notices a new one.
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
        values = self.json_copy(loader.get_single_data() or {})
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
        """Construct `!ENV NAME` or `!ENV [NAME, OTHER_NAME, default]` from the first variable that is set."""
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        names, default = (items[:-1], items[-1]) if len(items) > 1 else (items, None)
        for name in map(loader.construct_scalar, names):
            self._dependencies.track(VARIABLE, name)
            if name in os.environ:
                # As in MkDocs, the text is read as unquoted YAML, so `true` is a boolean and `3` a number.
                tag = loader.resolve(yaml.ScalarNode, os.environ[name], (True, False))
                return loader.construct_object(yaml.ScalarNode(tag, os.environ[name]))
        return None if default is None else loader.construct_object(default, deep=True)

    def json_copy(self, value: Any) -> Any:
        """Return a copy of a value that is serialisable as JSON.

        YAML aliases can make a small file expand into a huge value, so the number of values is limited.
        """
        self._value_count += 1
        if self._value_count > _MAX_VALUES:
            raise ValueError(f"its size exceeds the limit of {_MAX_VALUES:,} values. Use fewer YAML aliases.")
        if isinstance(value, dict):
            return {str(key): self.json_copy(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.json_copy(item) for item in value]
        return value if value is None or isinstance(value, str | int | float) else str(value)


def _construct_tagged(loader: Any, tag: str, node: Any) -> Any:
    """Construct a value with an unknown YAML tag as a `{YAML_TAG: ..., "value": ...}` mapping, which runs no code."""
    if isinstance(node, yaml.ScalarNode):
        value = loader.construct_scalar(node)
    else:
        construct = loader.construct_sequence if isinstance(node, yaml.SequenceNode) else loader.construct_mapping
        value = construct(node, deep=True)
    # A tuple or a string needs no evaluation, so its tag is dropped.
    is_plain = tag in (f"{_PYTHON_TAG}tuple", f"{_PYTHON_TAG}str")
    return value if is_plain else {YAML_TAG: tag.replace(_PYTHON_TAG, "!!python/"), "value": value}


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

    listed = values.get("markdown_extensions")
    host = host or _implied_host(config_name, listed)
    extensions = _extensions(listed, host, is_toml=config_name.endswith(".toml"))
    plugins = _enabled_plugins(values.get("plugins"), host)
    mdsel_plugin = plugins.get("mdsel", [{}])[0]
    _normalise_mdsel_options(mdsel_plugin)
    _check_exclusion_patterns(values, plugins)
    validation = _mapping(values.get("validation"))
    link_validation = _mapping(validation.get("links"))
    mdsel_options = (mdsel_plugin, *(extensions.get(name, {}) for name in EXTENSION_NAMES))
    words = next((options["words"] for options in mdsel_options if options.get("words")), "cjk")
    has_flat_urls = any(traits_of(name).flat_urls for name in plugins)
    theme = values.get("theme")
    custom_dir = _text(_mapping(theme), "custom_dir")
    return SiteConfig(
        root=root,
        docs_dir=os.path.normpath(os.path.join(root, _text(values, "docs_dir") or "docs")),
        config_name=config_name,
        site_name=_text(values, "site_name"),
        site_description=_text(values, "site_description"),
        site_url=checked_url(_text(values, "site_url")),
        use_directory_urls=values.get("use_directory_urls") is not False and not has_flat_urls,
        repo_url=_text(values, "repo_url"),
        absolute_links=link_validation.get("absolute_links", validation.get("absolute_links")) == "relative_to_docs",
        warns_of_anchors=link_validation.get("anchors", validation.get("anchors")) == "warn",
        hooks=as_list(values.get("hooks")),
        exclude_docs=_text(values, "exclude_docs"),
        draft_docs=_text(values, "draft_docs"),
        theme=str(theme if isinstance(theme, str) else _mapping(theme).get("name", "mkdocs")),
        custom_dir=custom_dir and os.path.join(root, custom_dir),
        nav=values.get("nav"),
        plugins=plugins,
        extensions=extensions,
        words=check_choice("words", words, MODES),
        host=host,
        site_dir=os.path.normpath(os.path.join(root, _text(values, "site_dir") or "site")),
        **deployment_settings(values.get("extra")),
    )


def _text(settings: dict[str, Any], name: str) -> str | None:
    """Return a setting as a string, or None if it is missing or empty. Raise ValueError for a list or a mapping."""
    value = settings.get(name)
    if isinstance(value, dict | list):
        raise ValueError(f"{name} must be text, not a list or a mapping.")
    return None if value in (None, "") else str(value)


def _extensions(listed: Any, host: str, is_toml: bool) -> dict[str, dict[str, Any]]:
    """Return the options by name of the extensions that the host always loads, and those in `markdown_extensions`."""
    always_loaded = ["toc", "tables", "pymdownx.superfences" if host == "zensical" else "fenced_code"]
    if listed is None and host == "zensical":
        listed = _from_toml(_ZENSICAL_DEFAULTS)
    elif is_toml:
        listed = _from_toml(listed)
    return {**{name: {} for name in always_loaded}, **_options_by_name("markdown_extensions", listed)}


def _normalise_mdsel_options(options: dict[str, Any]) -> None:
    """Validate the options of mdsel's plugin, and convert them in place to the types that the code expects."""
    if options.get("exclude"):
        options["exclude"] = as_list(options["exclude"])
    check_sections(options.get("sections"))
    for name in ("base_url", "preamble", "description"):
        if options.get(name) is not None:
            options[name] = _text(options, name)


def _check_exclusion_patterns(values: dict[str, Any], plugins: dict[str, list[dict[str, Any]]]) -> None:
    """Compile every pattern that excludes files, so that a bad one is reported as an error in the config."""
    for name, instances in plugins.items():
        if compile_exclusions := traits_of(name).excludes:
            for options in instances:
                compile_exclusions(options)
    mdsel_exclude = "\n".join(plugins.get("mdsel", [{}])[0].get("exclude") or ())
    for lines in (_text(values, "exclude_docs"), _text(values, "draft_docs"), mdsel_exclude):
        patterns(lines or "")


def _implied_host(config_name: str, listed: Any) -> str:
    """Return the site generator that a config's name or its `markdown_extensions` imply, or "" if they imply none."""
    if config_name.endswith(".toml"):
        return "zensical"
    extensions = _options_by_name("markdown_extensions", listed)
    if config_name.startswith("zensical") or any(name.startswith("zensical.") for name in extensions):
        return "zensical"
    return "properdocs" if config_name.startswith("properdocs") else ""


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _enabled_plugins(listed: Any, host: str) -> dict[str, list[dict[str, Any]]]:
    """Return the options of each instance of the enabled plugins, by name.

    The plugin mdsel has one instance at most, and is returned even if it is disabled.
    """
    instances: dict[str, list[dict[str, Any]]] = {}
    for name, options in _listed_plugins(listed):
        replaces_earlier = host == "zensical" and not traits_of(name).repeats_in_zensical and name != "mdsel"
        instances[name] = [options] if replaces_earlier else [*instances.get(name, ()), options]
    plugins = {name: [item for item in items if item.get("enabled", True)] for name, items in instances.items()}
    if "mdsel" in plugins:
        first, *others = plugins["mdsel"] or instances["mdsel"][-1:]
        if any(options != first for options in others):
            raise ValueError(LISTED_TWICE)
        plugins["mdsel"] = [first]
    return {name: items for name, items in plugins.items() if items}


def _listed_plugins(listed: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the name and the options of each item in `plugins`, including the items inside Material's groups.

    A group is disabled unless it sets `enabled`.
    """
    # The items of a list are read one by one, because several may have the same name.
    for batch in [[item] for item in listed] if isinstance(listed, list) else [listed]:
        for full_name, options in _options_by_name("plugins", batch).items():
            name = full_name.removeprefix("material/")
            if not traits_of(name).is_group:
                yield name, options
            elif options.get("enabled"):
                yield from _listed_plugins(options.get("plugins"))


def _options_by_name(setting: str, listed: Any) -> dict[str, dict[str, Any]]:
    """Normalise the value of `plugins` or `markdown_extensions` into a mapping from each name to its options.

    `listed` is either such a mapping already, or a list of names and one-item mappings. `setting` names it in errors.
    """
    named: dict[str, dict[str, Any]] = {}
    for item in listed if isinstance(listed, list) else [listed or {}]:
        if not (isinstance(item, dict) or (isinstance(item, str) and isinstance(listed, list))):
            raise ValueError(f"{setting} must be a list or a mapping of names.")
        for name, options in item.items() if isinstance(item, dict) else [(item, None)]:
            if name == YAML_TAG:  # The item is a tagged value, so `options` is its tag. The tag serves as its name.
                named[f"{options}"] = {}
                break
            if options and not isinstance(options, dict):
                raise ValueError(f"the options of {name} in {setting} must be a mapping.")
            named[name] = options or named.get(name, {})
    return named


def _from_toml(listed: Any, prefix: str = "") -> Any:
    """Convert the `markdown_extensions` of a TOML config into the form that a YAML config has.

    TOML reads a name such as `pymdownx.blocks.tab` as nested tables, so it is joined again. `prefix` is the part of the
    name that the outer tables supplied.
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
    """Return the value of the TOML option `key`, with each function in it converted to a tagged value.

    TOML writes a function as its dotted name, and a call that returns a function as `{object = NAME, kwds = {...}}`.
    """
    if key in FUNCTION_OPTIONS:
        if isinstance(value, str):
            return {YAML_TAG: f"!!python/name:{value}", "value": ""}
        if isinstance(value, dict):
            name = value.get("object", "pymdownx.slugs.slugify" if key == "slugify" else "")
            return {YAML_TAG: f"!!python/object/apply:{name}", "value": {"kwds": value.get("kwds", {})}}
    if isinstance(value, dict):
        return {name: _tag_functions(item, name) for name, item in value.items()}
    return [_tag_functions(item) for item in value] if isinstance(value, list) else value
