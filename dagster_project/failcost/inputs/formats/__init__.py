"""File formats, each read as a table of text cells."""
