"""A parsed page as immutable data. Every later layer reads this, and none of it knows Python-Markdown."""
