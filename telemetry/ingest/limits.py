"""What a reader refuses. Each limit is far above real use; docs/guarantees.md states them."""

MB = 1 << 20

MAX_RECORD_BYTES = 128 * MB  # one line, or one value of a document
MAX_RECORD_VALUES = 4_000_000  # each takes up to 200 bytes once decoded, however short it is written

# A compressed file may expand to this many bytes, plus so many times its own size.
FREE_EXPANSION_BYTES = 256 * MB
MAX_EXPANSION_RATIO = 200
BYTES_PER_LINE = 128  # added for each line, since a flood of short ones is the slowest to read

# A file that has not shown its kind by then has none.
MAX_SNIFFED_RECORDS = 2_000
MAX_SNIFFED_BYTES = MAX_RECORD_BYTES + 32 * MB
