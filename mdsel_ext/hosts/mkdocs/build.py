"""Building a site with MkDocs or ProperDocs, with the mdsel plugin added to the config in memory."""

from importlib import import_module
from typing import Any

from mdsel_ext.errors import MdselError
from mdsel_ext.hosts.mkdocs.upstream import after_plugins_are_loaded, prepare_host
from mdsel_ext.site.config import SiteConfig, is_mdsel_extension

_ONLY_IF_ENABLED = ("enabled", "anchor_redirects", "redirects_only")


def build(site: SiteConfig, config_file: str, site_dir: str, destination: str) -> list[str]:
    """Build the site into `site_dir`, and publish it with a snapshot into `destination`.

    Return the warnings that the host has not printed.
    """
    prepare_host(site.host)
    config = import_module(f"{site.host}.config").load_config(config_file, site_dir=site_dir)
    warnings: list[str] = []
    after_plugins_are_loaded(config, lambda: _set_up_plugin(site, config, destination, warnings))
    config.plugins.on_startup(command="build", dirty=False)
    try:
        import_module(f"{site.host}.commands.build").build(config)
    finally:
        config.plugins.on_shutdown()
    return warnings


def _set_up_plugin(site: SiteConfig, config: Any, destination: str, warnings: list[str]) -> None:
    """Make the mdsel plugin write a snapshot. If the site lacks the plugin, add one that appends to `warnings`."""
    # This imports `mkdocs`, so it must follow `prepare_host`.
    from mdsel_ext.plugin.plugin import MdselPlugin, instances_in

    if not instances_in(config):
        # If the config lists the plugin but disables it, its options still say which pages are private.
        options = {name: value for name, value in site.mdsel_options.items() if name not in _ONLY_IF_ENABLED}
        if not any(map(is_mdsel_extension, config.markdown_extensions)):
            options["attributes"] = "none"  # Keep the HTML as it would be without mdsel.
        plugin = MdselPlugin()
        errors, _ = plugin.load_config(options, config.config_file_path)
        for name, error in errors:
            raise MdselError("BAD_CONFIG", f"Correct the mdsel plugin's option `{name}`, which is invalid: {error}")
        # The site did not ask for mdsel's files, so they must not fail a strict build.
        plugin._warn = warnings.append
        config.plugins["mdsel"] = plugin
    for plugin in instances_in(config):
        plugin.config.index = plugin.config.snapshot = True
        plugin._destination = destination
