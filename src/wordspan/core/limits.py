"""Sizes past which input is refused or handled another way."""

# Kernels and Arrow's list<string> count bytes in 32 bits. The margin covers block padding.
MAX_ROW_BYTES = 2**31 - 2**12
