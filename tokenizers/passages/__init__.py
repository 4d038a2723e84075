"""Cutting texts into passages of a limited size."""

from wordspan.tokenizers.passages.chunker import Chunker

__all__ = ["Chunker"]
