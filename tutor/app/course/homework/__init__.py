"""Checking a problem that the learner brings."""
