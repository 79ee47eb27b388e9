"""`sdp-mcp`: a Model Context Protocol server, for coding agents."""
