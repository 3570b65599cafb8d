"""Searching a project's text for a page's old path, URL or anchor, in the places that no parser of ours reads.

These are hooks, docstrings, templates, style sheets, code blocks and the like. A "word" here is a run of the characters
that paths and URLs are made of. Whether a word means a file is a guess, so the results are only reported.
"""
