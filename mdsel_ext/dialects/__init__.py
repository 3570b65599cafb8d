"""The dialects of Markdown: Python-Markdown's and GitHub's.

Once a page is parsed, the code that reads or changes its source may still need a rule of its syntax, such as which
pipes divide a table's cells. It asks `dialect_of(page)`, and never tests which dialect that is.
"""
