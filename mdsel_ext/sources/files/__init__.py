"""The source for Markdown files, which finds the files and their configs, and parses them."""
