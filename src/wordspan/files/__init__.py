"""Decoding, readers and writers. Import the module you need: some avoid NumPy and pyarrow."""
