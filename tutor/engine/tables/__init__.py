"""Reads a learner's table file. Arrow splits it and converts its numbers; we choose what to use."""
