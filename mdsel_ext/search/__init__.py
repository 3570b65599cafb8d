"""Finding sections by their words or by their meaning."""
