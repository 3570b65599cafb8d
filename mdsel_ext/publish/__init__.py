"""Writing the files that mdsel adds to a site: Markdown pages, llms.txt, the index and the snapshot."""
