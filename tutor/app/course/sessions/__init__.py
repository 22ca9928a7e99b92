"""Ways through steps: the course in order, practice, a class's exercise, pairs and explore."""
