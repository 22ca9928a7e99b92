"""Repairs to how Textual reads from the terminal and writes to it."""
