"""An Android device as adb sees it: adbd, and the programs that simmux starts through it."""
