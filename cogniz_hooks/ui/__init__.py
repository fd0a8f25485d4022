"""The local page: a JSON API on loopback, and the plain files in `static/` that show it."""
