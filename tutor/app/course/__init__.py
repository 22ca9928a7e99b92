"""Lessons as data, and the step machine that every front end drives."""
