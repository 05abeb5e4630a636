"""From benchmark to use: fit one model on all the data, save it, and predict new recordings."""
