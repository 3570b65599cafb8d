"""The selector language: its grammar, resolving, stable names, pins and explained misses."""
