"""Authorizing and applying one command."""
