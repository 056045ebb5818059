"""The automation verbs, as the CLI and the MCP server both offer them."""
