"""Register the hooks with agents and with git, and take them out again."""
