"""Works out the figures and readouts of a scene from the core."""
