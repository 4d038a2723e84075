"""The transform interface and the column machinery under it. Private: use ``wordspan``."""
