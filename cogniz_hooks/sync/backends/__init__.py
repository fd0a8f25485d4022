"""One module for each back end's API, and what they share."""
