"""The team server: the Cogniz API and our sync extension, on SQLite or PostgreSQL."""

API_ROOT = "/wp-json/memory/v1"
SYNC_EXTENSION = "cogniz-hooks-sync/1"
