"""Video, input and the clipboard of an Android device, through the scrcpy server (4.0 to 5.2)."""
