"""A site's settings: its config, plugins, navigation, URLs and private pages."""
