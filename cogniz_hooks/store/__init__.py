"""The local SQLite store of one project. All of its SQL is in this package."""
