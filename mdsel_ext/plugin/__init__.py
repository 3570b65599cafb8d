"""The MkDocs plugin, with its template functions, its inspector and its copy button."""
