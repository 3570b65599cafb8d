"""What is returned for a block: pages, windows, chunks, outlines and portable Markdown."""
