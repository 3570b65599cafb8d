"""Support for the site generators (hosts): MkDocs, ProperDocs and Zensical."""
