"""One module for each back end's API, and what they share.

To add one, subclass `base.Backend` in a new module, and list it in BACKENDS in config/backends.py.
"""
