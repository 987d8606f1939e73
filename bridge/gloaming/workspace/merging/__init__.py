"""Joining the branches that two clones have made."""
