"""The MkDocs plugin, with its template functions and its inspector."""
