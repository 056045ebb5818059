"""One video feed per device, its consumers (viewers, renditions, screenshots, recordings), and input."""
