"""A machine with Xcode or the Android SDK, on which simmux installs and runs its own hub."""
