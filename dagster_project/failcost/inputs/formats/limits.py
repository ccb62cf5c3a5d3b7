"""How big a piece of input may be. Each is far above real use."""

MB = 2**20

MAX_CELL_BYTES = 16 * MB  # also one line of a JSONL file
MAX_DOCUMENT_BYTES = 512 * MB  # a JSON file that is one object
MAX_NESTING = 200
MAX_COLUMNS = 5_000
MAX_WORKBOOK_BYTES = 1024 * MB  # unpacked
MAX_SHEET_CELLS = 50_000_000  # in the rectangle around its filled cells
MAX_DOWNLOAD_BYTES = 4096 * MB
