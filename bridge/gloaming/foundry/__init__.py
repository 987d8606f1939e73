"""The daemon's side of the Foundry module. The module reports and writes; what to write is decided here."""
