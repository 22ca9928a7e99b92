"""`tutor debug`: says why a learner's own script does not learn."""
