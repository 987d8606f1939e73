"""Turns in a conflict, and the Action Load that limits the actions in a turn."""

from gloaming.rulesets.pairs import aspects
from gloaming.rulesets.pairs.rules import ACTION, TURN
from gloaming.rulesets.pairs.sheet import Character, Pairs
from gloaming.sdk import Usage, Verb, Violation, Who, limits, select


class Turn(Verb, frozen=True, tag="turn"):
    """Start a turn in a conflict, which resets Action Load. Then act with `roll --action`."""

    usage = Usage("who", "turn kit", onstage=True)

    who: Who

    def resolve(self, play: Pairs) -> None:
        """Reset the Action Load of each actor that `who` selects to minus its Action Point Bonus."""
        play.announce("New turn")
        for actor in select(play, self.who):
            # Commit even if the Load is unchanged, so that players see whose turn it is.
            play.require_commit()
            play.remark(actor, "starts a turn", TURN, secret=False)
            play.change(actor, TURN, load=-actor.action_bonus)


def find_action_violation(play: Pairs, actor: Character, aspect: str, cost: int) -> Violation | None:
    """Return the violation if `aspect` of `actor`, less Load, is too low for an action of `cost`, else None."""
    value, required = aspects.compute_value(actor, aspect), max(cost, 1)
    if value - actor.load >= required:
        return None
    name = aspects.get_aspect_name(play.house, aspect)
    if not play.reads(actor):
        return Violation(ACTION, f"{actor.name} cannot take that action with {name} now.")
    aspect_text = f"{name} {value}" + (" (its d4 value)" if play.house.dice == "d20" else "")
    turn_hint = " or start a new turn" if value + actor.action_bonus >= required else ""
    return Violation(
        ACTION,
        f"{actor.name}'s {aspect_text} less Load {actor.load} leaves {value - actor.load}, "
        f"and this action needs {required}. Use a higher Aspect{turn_hint}.",
    )


def add_load(play: Pairs, actor: Character, cost: int) -> None:
    """Add `cost` to the Action Load of `actor`, up to `limits.AMOUNT`."""
    play.change(actor, ACTION, load=min(actor.load + cost, limits.AMOUNT))
