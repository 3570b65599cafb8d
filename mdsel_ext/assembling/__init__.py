"""Turn a parser's drafts, which are blocks under construction, into a Page.

`place.py` finds where each block ends, if the parser does not say. `sections.py` groups the blocks into sections, and
`assemble.py` adds their text and names.
"""
