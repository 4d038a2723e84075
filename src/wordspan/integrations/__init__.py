"""One adapter per outside library. Private: use ``wordspan.map_columns``."""
