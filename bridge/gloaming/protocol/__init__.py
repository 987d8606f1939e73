"""The messages that the daemon and its clients exchange."""
