"""The `edit` command, which replaces, inserts or deletes one node."""
