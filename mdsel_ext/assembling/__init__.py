"""Turn drafts of blocks into a Page, with their last lines, sections, text and names, whatever parser made them."""
