"""The page of `bench check`, which shows a data set before any score."""
