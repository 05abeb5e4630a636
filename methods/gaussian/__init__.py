"""Gaussian processes: `gp`, and the algebra that `clock` and `gp-ensemble` share with it.

Predicting needs NumPy alone, so that a saved model starts quickly. SciPy is imported to fit.
"""
