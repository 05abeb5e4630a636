"""Reads tables and recordings from files."""
