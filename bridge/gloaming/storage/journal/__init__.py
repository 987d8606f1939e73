"""The journal: its entries, their SQLite database and its indexes."""
