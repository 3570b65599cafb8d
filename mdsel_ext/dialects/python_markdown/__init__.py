"""The syntax of Python-Markdown and its extensions. `parsing/` has the code that runs the parser."""
