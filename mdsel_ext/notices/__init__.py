"""The one warning that a result gets if it would differ with `--github`. See `sources/files/readings.py`."""
