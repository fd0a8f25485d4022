"""Find memories, and quote them to an agent."""
