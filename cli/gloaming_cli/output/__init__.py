"""Writing responses to a terminal or a CI report."""
