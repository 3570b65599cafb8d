"""The selector language: parsing, resolving, stable names, pins, and explanations of failed matches."""
