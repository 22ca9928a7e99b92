"""The commands with no screen. They call the engine in their own process."""
