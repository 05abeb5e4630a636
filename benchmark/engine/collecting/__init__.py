"""Joins the outcomes of fits with the labels that they never saw, and records how they were made."""
