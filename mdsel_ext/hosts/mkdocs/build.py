"""A build by MkDocs or ProperDocs, with the plugin added to its config in memory."""

from importlib import import_module

from mdsel_ext.errors import MdselError
from mdsel_ext.hosts.mkdocs.upstream import prepare_host
from mdsel_ext.site.config import SiteConfig, is_own_extension


def build(site: SiteConfig, config_file: str, site_dir: str) -> list[str]:
    """It has no warnings to return, as the host prints them."""
    prepare_host(site.host)
    from mdsel_ext.plugin.plugin import MdselPlugin

    config = import_module(f"{site.host}.config").load_config(config_file, site_dir=site_dir)
    config.plugins.on_startup(command="build", dirty=False)
    try:
        plugin = next((plugin for plugin in config.plugins.values() if isinstance(plugin, MdselPlugin)), None)
        if plugin is None:
            # Its options still say what is private, if it is only switched off.
            options = {name: value for name, value in site.plugins.get("mdsel", {}).items() if name != "enabled"}
            if not any(map(is_own_extension, config.markdown_extensions)):
                options["attributes"] = "none"  # The site is built as it would be without us.
            plugin = MdselPlugin()
            errors, _ = plugin.load_config(options, config_file)
            for name, error in errors:
                raise MdselError("BAD_CONFIG", f"The mdsel plugin's option {name} is invalid: {error}")
            config.plugins["mdsel"] = plugin
        plugin.config.index = plugin.config.snapshot = True
        import_module(f"{site.host}.commands.build").build(config)
    finally:
        config.plugins.on_shutdown()
    return []
