"""Parts: the rows, cells, links and images inside blocks. They are found only on demand."""
