"""Listing the public URLs that a change loses, and keeping them with anchors and redirects."""
