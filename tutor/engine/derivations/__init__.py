"""Marks formulas and derivations, line by line, by their values at random points."""
