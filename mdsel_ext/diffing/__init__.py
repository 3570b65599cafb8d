"""What changed: diffs, and checks of stored selectors."""
