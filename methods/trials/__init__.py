"""Stand-ins for the trials of a search. They fit the same kind of model with less set-up, and are never saved."""
