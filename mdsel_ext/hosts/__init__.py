"""The programs that build sites: MkDocs, ProperDocs and Zensical."""
