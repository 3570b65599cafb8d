"""Finding where the links of a site lead, and which of them are broken."""
