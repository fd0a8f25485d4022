"""Which project a folder belongs to, and the rules that hold there."""
