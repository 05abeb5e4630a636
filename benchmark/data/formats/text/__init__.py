"""Cells of text, from delimited files and workbooks, and the numbers in them."""
