"""A JSON-RPC client of Callstack's agent-device daemon, used as a tree reader, for text input and as an app driver."""
