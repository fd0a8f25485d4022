"""The three hooks."""
