"""Finding files and opening them as bytes: folders, archives and compression."""
