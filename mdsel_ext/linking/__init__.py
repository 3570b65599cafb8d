"""Where the links of a site lead, and which are broken."""
