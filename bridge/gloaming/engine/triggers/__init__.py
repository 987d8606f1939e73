"""Triggers: the command lines that gloam.toml attaches to events, which run inside the entry that caused them."""
