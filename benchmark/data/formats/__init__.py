"""Reads tables and recordings from files.

`built_in/` has one file for each format, and each gives `Samples`. `signal_files.py` makes a recording of those.
`text/` is what tables and recordings in text files and workbooks share.
"""
