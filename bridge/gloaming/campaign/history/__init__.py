"""Replay, correction and queries of the entries in a journal."""
