"""The app's screens: the step, and those that open over it."""
