"""A whole script: its run, trials of edited copies, and the diagnosis."""
