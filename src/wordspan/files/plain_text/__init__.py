"""Encodings, and files of plain text."""
