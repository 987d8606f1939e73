"""Importing and exporting actors, as JSON documents or as CSV rows."""
