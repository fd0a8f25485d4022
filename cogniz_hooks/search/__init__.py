"""Rank memories against a question, and decide which are sure enough to mention."""
