"""The phones behind the routes of expo-device-hub, serve-sim and serve-emu."""
