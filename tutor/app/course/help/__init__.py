"""Things to look up: students' questions, the glossary, the core's code, and search."""
