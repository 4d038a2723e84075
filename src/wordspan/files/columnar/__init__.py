"""Parquet, Arrow and NumPy's files."""
