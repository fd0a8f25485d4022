"""Read what the user said for lasting preferences. Nothing here puts a rule in force, or calls a model."""
