"""Name matching, and the rendering of events as text."""
