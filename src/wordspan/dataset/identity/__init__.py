"""Telling datasets apart, so that a saved state resumes only its own."""
