"""From drafts of blocks to a Page: their last lines, sections, text and names. No parser is known here."""
