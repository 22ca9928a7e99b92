"""What is put around a step when the learner has trouble with it."""
