"""Embed lines: finding their content, and fitting it to the page that holds them."""
