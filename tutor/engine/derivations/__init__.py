"""Marks typed formulas by their values at random points."""
