"""From a Python-Markdown conversion to a Page: the only code that knows the parser and its extensions."""
