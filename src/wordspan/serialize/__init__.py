"""Storing transforms, and opening what earlier releases stored."""
