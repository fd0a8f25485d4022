"""What the command, the MCP server and the local page all do, written once."""
