"""What the command and the server can do: one module for each operation, and one table of them."""
