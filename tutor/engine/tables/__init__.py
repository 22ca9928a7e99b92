"""Reads a learner's table file, as people save them, into columns of numbers."""

from tutor.engine.tables.columns import Columns, numeric_columns, read_columns

__all__ = ["Columns", "numeric_columns", "read_columns"]
