"""Embeds: lines of the form `--mdsel-- "SELECTOR"`, which include the selected content in a page."""
