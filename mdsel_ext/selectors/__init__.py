"""The selector language: parsing, resolving, stable names, pins, and explanations of failed matches.

In `guide/install::#pip/block:code[0]`, the "namespace" `guide/install` is the page's path in the docs folder, without
`.md`. The rest is the "path", which has two "segments". A "node" is anything that a selector can match.
"""
