"""The places that pages are read from: the `PageSource` protocol, its implementations, and their cache."""
