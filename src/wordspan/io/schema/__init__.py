"""Choosing, naming and typing a table's columns, whatever its format."""
