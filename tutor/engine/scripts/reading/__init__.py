"""Works out, from the numbers that a script held, what it fitted and how."""
