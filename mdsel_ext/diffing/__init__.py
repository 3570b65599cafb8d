"""The `diff` command, which compares two versions of a page or a site, node by node."""
