"""The client that `gloaming.connect` and the CLI use."""
