"""Helpers for plain text: words, margins, front matter, URLs and HTML tags. None depends on the page model."""
