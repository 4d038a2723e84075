"""Ids end to end in files that trainers map, and rows read back from them by index."""
