"""An opened campaign directory, and the files that are synchronized with its journal."""
