"""Plain text: words, margins, front matter, URLs and HTML tags. Nothing here knows what a page is."""
