"""A client of a Simlock worker or gateway: its leases, and each lease's video, input and tools."""
