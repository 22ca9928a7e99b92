"""Judges answers and explains wrong ones, by making each known mistake on the problem itself."""
