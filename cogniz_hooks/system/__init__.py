"""Files, locks, processes, git, time and text."""
