"""Sizes past which input is refused or handled another way."""

# Kernels and Arrow's list<string> count bytes in 32 bits. The margin covers block padding.
MAX_ROW_BYTES = 2**31 - 2**12

# Columns are cut into pieces of this size, so that a piece's spans stay in the processor's cache.
PIECE_BYTES = 2**19

# From this many rows, a list is worth packing into a column, and missing kernels worth a warning.
LARGE_BATCH_ROWS = 256
