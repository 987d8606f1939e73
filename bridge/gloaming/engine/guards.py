"""Precondition checks that a rule set's verbs and views share.

A rule set writes each precondition once, as a `find_*_violation` function. Its verb passes the result to
`enforce_rules`, and its view passes the same result to `get_disabled_reason`, so the two cannot disagree.
"""

from msgspec import Struct

from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.rulebook import Rule
from gloaming.errors import CommandRefusedError, ErrorCode


class Violation(Struct, frozen=True):
    """A rule that a command would violate, with the message that explains the violation to the user."""

    rule: Rule
    message: str


def enforce_rules(play: Play, *violations: Violation | None) -> None:
    """Pass each of `violations` to `play.forbid`, skipping None.

    Raises:
        CommandRefusedError: For the first violation, unless the GM gave `--force`.
    """
    for violation in violations:
        if violation:
            play.forbid(violation.rule, violation.message)


def get_disabled_reason(*violations: Violation | None) -> str:
    """Return a button's `disabled` text: the message of the first of `violations` that is not None, or ""."""
    return next((violation.message for violation in violations if violation), "")


def validate_odds_access(
    play: Play, actor: Actor, message: str = "Only the GM may see an NPC's odds.", rule: Rule | None = None
) -> None:
    """Check that the principal may read the odds of `actor`, from which an NPC's numbers could be derived.

    Raises:
        CommandRefusedError: With `message` and the id of `rule`, if `actor` is an NPC whose numbers are secret.
    """
    if not play.reads(actor):
        raise CommandRefusedError(ErrorCode.FORBIDDEN, message, rule.id if rule else "")
