"""The part that runs inside the learner's own Python.

It may import nothing but the standard library and itself, and must work on Python 3.9.
"""
