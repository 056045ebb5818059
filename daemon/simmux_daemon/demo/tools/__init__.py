"""Simulated simctl, adb and related command-line tools."""
