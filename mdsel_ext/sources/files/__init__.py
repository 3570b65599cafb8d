"""Reading pages from Markdown files: finding the files and their configs, and parsing them."""
