"""`tutor check`: the course's marking, for a problem from anywhere."""
