"""Turn events and written notes into stored memories."""
