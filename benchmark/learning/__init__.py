"""What a method is given, what it returns, and how it becomes a fitted model."""
