"""The cache: its keys, its files, and the views that it stores."""
