"""Where pages come from: one protocol, and what supplies it."""
