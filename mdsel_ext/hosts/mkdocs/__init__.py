"""Support for MkDocs, and for ProperDocs, which has the same internals."""
