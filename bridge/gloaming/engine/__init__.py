"""The rules engine that all games share. It depends on no game, and accesses no file, socket or system clock."""
