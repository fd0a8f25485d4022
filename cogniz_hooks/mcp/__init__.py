"""The MCP server: a few tools and prompts over stdio."""
