"""Reading and editing the lists of a navigation, with one module for each format that they are written in."""
