"""Reading a site as it was in a git revision."""
