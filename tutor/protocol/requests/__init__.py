"""What the app may ask of the engine, in a module for each part of the engine."""
