"""Built sites: the published files, and the MkDocs plugin with its inspector."""
