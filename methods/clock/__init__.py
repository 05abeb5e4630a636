"""The strongest predictor that reads no sensor: a portfolio of the mean, the age alone, and the age with settings."""
