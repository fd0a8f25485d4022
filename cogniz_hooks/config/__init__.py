"""The settings: their schema, their sources, and which back end they choose."""
