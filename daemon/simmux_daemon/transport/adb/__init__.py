"""A client of the adb server's socket. It starts no process."""
