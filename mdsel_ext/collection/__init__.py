"""Many pages: site configs, finding files, the cache, search, diff and check."""
