"""Files and values that list words."""
