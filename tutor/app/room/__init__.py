"""A room: a folder on a shared disk, through which a class's answers reach the instructor."""
