"""Reading and writing files, a partition at a time."""
