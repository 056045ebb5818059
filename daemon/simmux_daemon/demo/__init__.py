"""Virtual phones behind expo-device-hub's protocols, run as `python -m simmux_daemon.demo`.

The daemon's tests use this package as a fake server, so it shares no parser with the daemon.
"""
