"""Pages from Markdown files: finding them, their configs, and parsing them."""
