"""Files, locks, processes, git, the network, time and text."""
