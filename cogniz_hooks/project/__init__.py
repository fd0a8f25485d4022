"""Which project a folder belongs to, and the workspace that every operation starts from."""
