"""Read text that others wrote: shell commands, error output, diffs and prose."""
