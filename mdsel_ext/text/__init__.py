"""Helpers for plain text: words, indentation, front matter, URLs and HTML tags. None depends on the page model."""
