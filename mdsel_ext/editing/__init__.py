"""Changing users' files: edit, rename and mv. Each plans its change, parses the result, and only then writes."""
