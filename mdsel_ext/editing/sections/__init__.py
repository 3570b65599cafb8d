"""`mv` of a section, and merging one page into another.

The "source" is the page that the text leaves, and the "destination" is the page that gets it. They may be the same.
The work has two steps. `transfer.py` moves the lines, without touching their links. The code that `rename` uses then
updates the references in that result, with the anchors from `relocation.py`.
"""
