"""What there is to predict. A task is one file: its labels, and what kind of thing they are."""
