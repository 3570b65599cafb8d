"""The `edit` command, which replaces, inserts or deletes one node, or replaces text inside some nodes."""
