"""Networks that read scalograms. Importing this package imports no torch."""
