"""The shared code of hosts that rent devices: a ledger, and the guarantee that every rental is released."""
