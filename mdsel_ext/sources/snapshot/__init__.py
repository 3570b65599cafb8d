"""The source for a published site, either in a folder or at a URL."""
