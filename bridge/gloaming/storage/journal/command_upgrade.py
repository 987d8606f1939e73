"""The conversion of stored commands from format 1 to format 2, which preserves their meaning on replay."""

from typing import Any


def upgrade_format_1_command(envelope: dict[str, Any]) -> dict[str, Any]:
    """Return the format 2 equivalent of `envelope`, a decoded format 1 command envelope, which is not modified.

    In format 1, `set` read a signed value as the new value. In format 2 that requires `absolute`.
    """
    command = envelope["command"]
    match command:
        # A negative count was refused, but a script's `refused` step stores it, and it must still be refused.
        case {"type": "set", "value": str(value)} if value.lstrip().startswith(("+", "-", "−")):
            changes: dict[str, Any] = {"absolute": True}
        case {"type": "amend", "command": {"command": dict()} as nested_envelope}:
            changes = {"command": upgrade_format_1_command(dict(nested_envelope))}
        case {"type": "run", "steps": list(steps)}:
            changes = {"steps": [_upgrade_step(step) for step in steps]}
        case _:
            return envelope
    return envelope | {"command": command | changes}


def _upgrade_step(step: Any) -> Any:
    """Return the script step `step` with its envelope upgraded. A command inside a `refused` step may be malformed."""
    match step:
        case {"order": {"command": dict()}}:
            return step | {"order": upgrade_format_1_command(step["order"])}
    return step
