"""The daemon as a background process: the launcher, the process itself, their messages and the log."""
