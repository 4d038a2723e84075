"""Drop-in replacements for other libraries: ``from wordspan.compat import jieba``."""
