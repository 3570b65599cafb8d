"""The immutable data of a parsed page. Later layers all read it, and it does not depend on Python-Markdown.

A `Source` holds a page's lines of Markdown. A `Page` adds the result of parsing them, chiefly a sequence of `Block`s.
"""
