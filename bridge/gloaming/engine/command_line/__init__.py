"""Converting between command lines and command envelopes."""
