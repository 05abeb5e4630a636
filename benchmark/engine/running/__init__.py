"""Runs calls in worker processes, here or on a cluster."""
