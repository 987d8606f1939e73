"""Parsing and running .play files."""
