"""What both front ends say about an answer that is too long."""

LONGEST_ANSWER = 20_000
TOO_LONG = f"An answer can have at most {LONGEST_ANSWER:,} characters."
