"""`gp-ensemble`: many small Gaussian processes, each on a few features."""
