"""One function an operation, and the two front ends that pass arguments to them."""
