"""`check --since`, which finds the public URLs that an earlier version had and that no longer work."""
