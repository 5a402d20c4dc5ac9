// Stands in for the shop's own MCP server.
