"""Keep the store and a back end in step."""
