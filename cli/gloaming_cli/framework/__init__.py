"""Building Typer commands, their options, help and completion."""
