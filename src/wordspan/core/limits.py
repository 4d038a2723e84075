"""Sizes past which input is refused or handled another way."""

# Kernels and Arrow's list<string> count bytes in 32 bits. The margin covers block padding.
MAX_ROW_BYTES = 2**31 - 2**12

# Columns are cut into chunks of this size, so that a chunk's spans stay in the processor's cache.
CHUNK_BYTES = 2**20 + 2**16  # a block from a file, with its last line, is one chunk

# From this many rows, a list is worth packing into a column, and missing kernels worth a warning.
LARGE_BATCH_ROWS = 256

# A pattern past one of these runs on the regex module.
MAX_PATTERN_NESTING = 50
MAX_PATTERN_STATES = 1_000_000
MAX_SET_BYTES = 2**28

# A pattern past one of these has no tables, and runs on the search kernel.
MAX_TABLE_STATES = 5_000
MAX_TABLE_CELLS = 4_000_000
MAX_BUILD_STEPS = 20_000_000

# A pattern runs on the regex module until it has seen text enough to be worth its tables.
CHARACTERS_BEFORE_TABLES = 50_000

# As in kernels/chinese/lexicon.h. Cutting takes time in proportion to the longest word at worst.
MAX_WORD_CHARACTERS = 1000
MAX_FREQUENCY = 2**63 - 1

# The regex module writes counted repeats out, so this bounds its memory.
MAX_PATTERN_SIZE = 1_000_000

# One line of a file, after decompression. Some corpora are a single line of 700 MB.
MAX_LINE_BYTES = 2**30

# One record of a CSV file. A quote that is never closed would otherwise draw the rest into memory.
MAX_RECORD_BYTES = 2**28

# The columns of a table, and the rows of a sheet as Excel limits them.
MAX_COLUMNS = 2**15
MAX_SHEET_ROWS = 2**20

# Lists and objects within one another in a Parquet or Arrow file. Readers refuse a few more.
MAX_STORED_NESTING = 48

# Arrow counts the items of a list in 32 bits, so no row is padded or expanded past this.
MAX_ROW_ITEMS = 2**31 - 1

# Lists within lists, and transforms within transforms, that always fit Python's stack.
MAX_NESTING = 100

# A count past the data's size just means "all", and a seed may be a long hash.
MAX_COUNT = 2**1024

MAX_WORKERS = 1024
