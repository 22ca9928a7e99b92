"""The live view: a scene that the learner changes with keys, the mouse and typed settings."""
