"""Protocols that turn a table of recordings into folds, and the leak audit."""
