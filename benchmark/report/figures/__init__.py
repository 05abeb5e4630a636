"""Figures, each described once in Vega-Lite, for the page, for files and for notebooks."""
