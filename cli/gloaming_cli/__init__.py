"""The `gloam` command. It passes a command line to the library and prints the response, and holds no rule."""
