"""What was read, and what is odd about it."""
