"""Android emulators and physical phones, through the adb server alone."""
