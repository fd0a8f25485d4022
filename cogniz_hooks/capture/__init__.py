"""Turn events and written notes into stored memories, and decide what of them may be uploaded."""
