"""What is smaller than a block, and is found only on demand: rows, cells, links and images."""
