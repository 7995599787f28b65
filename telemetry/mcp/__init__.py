"""The MCP server: the same answers as the commands, for agents."""
