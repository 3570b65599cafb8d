"""Reading the config object of a running MkDocs, ProperDocs or Zensical (the host)."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from markdown import Markdown

from mdsel_ext import upstream
from mdsel_ext.files import is_inside
from mdsel_ext.hosts.mkdocs.upstream import as_current_file, plugin_name
from mdsel_ext.hosts.zensical.upstream import plugin_instances
from mdsel_ext.site.config import EXTENSION_NAMES, SiteConfig
from mdsel_ext.site.deployments import deployment_settings
from mdsel_ext.site.plugins import PLUGINS, traits_of


def site_of(config: Any, docs_dir: str = "") -> SiteConfig:
    """Return the SiteConfig for a host's config object. `docs_dir`, if set, overrides the host's docs folder."""
    config_file = config.get("config_file_path") or "mkdocs.yml"
    root = os.path.abspath(config.get("root_dir") or os.path.dirname(config_file))
    docs_dir = os.path.normpath(os.path.join(root, docs_dir or config["docs_dir"]))
    is_zensical, validation = isinstance(config, dict), config.get("validation")  # MkDocs has classes of its own.
    if is_zensical:
        absolute_links = bool((validation or {}).get("absolute_links_relative_to_docs"))
    else:
        absolute_links = getattr(validation.links.absolute_links, "name", "") == "RELATIVE_TO_DOCS"
    extension_names = (getattr(item, "name", item) for item in config["markdown_extensions"])
    extension_options = config["mdx_configs"] or {}
    return SiteConfig(
        root=root if is_inside(docs_dir, root) else docs_dir,
        docs_dir=docs_dir,
        config_name=os.path.basename(config_file),
        **{name: config.get(name) for name in ("site_name", "site_description", "site_url", "repo_url")},
        use_directory_urls=bool(config.get("use_directory_urls")),
        absolute_links=absolute_links,
        plugins=markdown_plugins(config),
        extensions={name: extension_options.get(name, {}) for name in extension_names if isinstance(name, str)},
        host="zensical" if is_zensical else "",
        **deployment_settings(config.get("extra")),
    )


def markdown_like(config: Any, file: str) -> Markdown:
    """Return a new Markdown instance that is configured like the host's, for parsing the embedded page `file`.

    This extra parse must have no side effects. So the instance omits mdsel itself and the extensions that register
    pages with a plugin, and it runs no third-party fences.
    """
    names = [name for name in config["markdown_extensions"] if isinstance(name, str) and name not in EXTENSION_NAMES]
    stateful_plugins = [name for name, plugin in PLUGINS.items() if plugin.registers_pages]
    names = [name for name in names if not any(plugin in name for plugin in stateful_plugins)]
    with as_current_file(config, file):
        md = Markdown(extensions=names, extension_configs=config["mdx_configs"] or {})
    upstream.disable_custom_fences(md)
    return md


def markdown_plugins(config: Any) -> dict[str, list[Any]]:
    """Return the enabled plugins and hooks that can change a page's Markdown or its meaning, as in SiteConfig.

    Zensical's plugins reveal no events, so all of them count.
    """
    instances = plugin_instances(config) if isinstance(config, dict) else _mkdocs_instances(config)
    plugins: dict[str, list[Any]] = {}
    for name, options in instances:
        if isinstance(options, Mapping) and options.get("enabled", True):
            plugins.setdefault(name, []).append(options)
    return plugins


def _mkdocs_instances(config: Any) -> Iterator[tuple[str, Any]]:
    """Yield the name and the options of each of MkDocs' plugins and hooks that deals with Markdown."""
    for key, plugin in config["plugins"].items():
        name = plugin_name(key)
        traits = traits_of(name)
        has_event = hasattr(plugin, "on_page_markdown") or hasattr(plugin, "on_page_read_source")
        if has_event or traits.navigation_page or traits.redirects:
            yield name, getattr(plugin, "config", {})
        elif name == "mdsel" and plugin.config.anchor_redirects:
            yield name, {"anchor_redirects": plugin.config.anchor_redirects}
