"""Read text that other programs wrote: shell commands, error output and diffs."""
