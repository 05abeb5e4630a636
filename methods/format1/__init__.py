"""What only models in format 1 need of the methods."""
