"""The sources of pages: the `PageSource` protocol, its implementations, and the cache that they share."""
