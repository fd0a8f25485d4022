"""What an agent is told: the brief, and the memories for a prompt or a tool call."""
