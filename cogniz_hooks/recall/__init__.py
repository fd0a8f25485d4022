"""What an agent is told: the brief, and the memories for a prompt or a tool call.

Whether a prompt gets anything at all is decided in search/gate.py, with the numbers in search/weights.py.
"""
