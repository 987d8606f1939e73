"""Mirrored values that neither side may overwrite until the GM decides, and their prompts."""

from msgspec import Struct

from gloaming.protocol.foundry_messages import Prompt

#: The question id that answers every conflict at once. The id of each conflict starts with it.
ALL_CONFLICTS = "mirror"
CHOICES = {"gloaming": "Keep Gloaming's", "foundry": "Take Foundry's"}


class Conflict(Struct, frozen=True):
    """A mirrored value that differs between Foundry and the campaign."""

    foundry_value: str
    #: None on a first link.
    base: str | None
    #: Why the rules refused Foundry's value as an owner's edit, if they did.
    reason: str = ""


def format_conflict_id(uuid: str, path: str) -> str:
    """Return the question id of the conflict at `path` of the actor `uuid`."""
    return f"{ALL_CONFLICTS} {uuid} {path}"


def build_conflict_question(id: str, subject: str, daemon_value: int, conflict: Conflict) -> Prompt:
    """Return the prompt for `conflict`, whose character and field are named by `subject`."""
    values = f"{subject}: {daemon_value} in Gloaming, {conflict.foundry_value} in Foundry"
    if conflict.base is None:
        return Prompt(id, f"{subject} differs, and has never been in sync.", CHOICES, (values,))
    cause = f"was edited while disconnected. {conflict.reason}" if conflict.reason else "changed on both sides."
    return Prompt(id, f"{subject} {cause}", CHOICES, (f"{values}, {conflict.base} when last in sync",))
