"""Game time: the clock, the calendar, timers and the sun."""
