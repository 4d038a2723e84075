"""Lazy datasets of Arrow record batches. Private: use ``wordspan.Dataset``."""
