"""Support for Zensical."""
