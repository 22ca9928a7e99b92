"""The learner's side. It never imports PyTorch, so that it starts at once."""
