"""A campaign: the execution path of every command, request handling, and the history commands."""
