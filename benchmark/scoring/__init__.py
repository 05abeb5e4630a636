"""Metrics, intervals, tests and ranks: pure functions on predictions."""
