"""The forms in which a node's content is returned: excerpts, windows, chunks, outlines and portable Markdown."""
