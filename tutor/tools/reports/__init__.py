"""A learner's record as Markdown or as a file to hand in, and the summary of a class's files."""
