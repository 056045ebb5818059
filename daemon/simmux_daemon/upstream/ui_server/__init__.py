"""The UI tree of an Android device, through simmux's resident reader. `android/ui-server` has the jar's source."""
