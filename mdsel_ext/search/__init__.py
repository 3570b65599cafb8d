"""Finding sections by their words."""
