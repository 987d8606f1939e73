"""The format, decoding and validation of actor files and table.json."""
