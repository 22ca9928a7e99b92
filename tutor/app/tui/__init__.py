"""The two front ends: the full-screen Textual app, and plain lines of question and answer."""
