"""Renders a phone's scene to pixels and encodes them as H.264."""
