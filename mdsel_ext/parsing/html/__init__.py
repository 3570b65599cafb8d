"""Read the HTML of a deployed page as a Page, by converting its content back to MkDocs Markdown.

`page.py` runs the steps in this order:

1. `tree.py` parses the HTML with lxml, `content.py` finds the content, and `shells.py` refuses a page that has none.
2. `furniture.py` removes navigation and controls.
3. `code.py`, `footnotes.py` and `idioms.py` give each construct one form, whichever generator wrote it.
4. `nesting.py` arranges the elements as Markdown can nest them, and `heading_ids.py` finds the ids that authors wrote.
5. `blocks.py` and `inline.py` write the Markdown, with the converter that publishing uses.
6. The Markdown is parsed, and `anchors.py` gives the blocks the ids that they have in the HTML.
"""
