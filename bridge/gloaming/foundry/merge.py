"""The three-way merge of one mirrored value, between Foundry, the daemon and what was last written to Foundry."""

from enum import Enum, auto


class MergeAction(Enum):
    #: Write the daemon's value to Foundry.
    WRITE = auto()
    #: Foundry was edited to the daemon's value, so only the merge base moves.
    MOVE_BASE = auto()
    #: Apply Foundry's value to the campaign.
    APPLY = auto()
    #: Change neither side until the GM decides.
    PROMPT = auto()


def choose_merge_action(foundry_value: str, daemon_value: str, base: str | None, default: str) -> MergeAction:
    """Return what to do about one mirrored value. Values are compared as text, which is how some systems store them.

    Args:
        foundry_value: What Foundry holds.
        daemon_value: What the campaign holds.
        base: What Foundry held after the last write or accepted edit, or None on a first link.
        default: What the Foundry system gives a new document.
    """
    if base is None:
        return MergeAction.WRITE if foundry_value in (daemon_value, default) else MergeAction.PROMPT
    if foundry_value == base:
        return MergeAction.WRITE
    if foundry_value == daemon_value:
        return MergeAction.MOVE_BASE
    return MergeAction.APPLY if daemon_value == base else MergeAction.PROMPT
