"""A campaign's data on disk: its paths, locks, tokens, journal and backups."""
