"""Between Arrow's arrays, Python's values and the columns that steps take."""
