"""Turn a parser's drafts, which are blocks under construction, into a Page.

`place.py` finds where each block ends and groups the blocks into sections. `assemble.py` adds their text and names.
"""
