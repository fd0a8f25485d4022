"""Files, locks, processes and git, through modules light enough for a hook."""
