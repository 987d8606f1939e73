"""The commands that spend boxes without an aspect and that recover a box."""

from typing import Annotated

from gloaming.rulesets.carrington.rules import BOXES, RECOVERY
from gloaming.rulesets.carrington.sheet import Carrington, Character
from gloaming.sdk import (
    ADDITIONS,
    BaseSpend,
    Name,
    Rule,
    Usage,
    Verb,
    Who,
    about,
    add_points,
    pay,
    select,
)

BOX_RECOVERY_HINT = "Boxes come back with an accepted Compel, or when the chapter ends."


class Spend(BaseSpend, frozen=True):
    """Pay boxes that the GM charges, using up no aspect. If one of several cannot pay, nobody does."""

    usage = Usage("who amount pool", "spend edith 1 boxes", access="owner", onstage=True)
    pools = ("boxes",)

    pool: Annotated[Name, about("boxes, or a meter that gloam.toml adds.")] = "boxes"

    def charge_actor(self, play: Carrington, actor: Character, pool: str) -> None:
        """Deduct `amount` from `pool` of `actor`. The error for too few boxes says how they are recovered."""
        rule, hint = (BOXES, BOX_RECOVERY_HINT) if pool == "boxes" else (ADDITIONS, "")
        pay(play, actor, pool, self.amount, rule, hint)


class Recover(Verb, frozen=True, tag="recover"):
    """Give one box back."""

    usage = Usage("who", "recover edith")

    who: Who

    def resolve(self, play: Carrington) -> None:
        """Restore one box to each selected actor."""
        play.announce("A box returns")
        for actor in select(play, self.who):
            recover_box(play, actor, RECOVERY)


def recover_box(play: Carrington, actor: Character, rule: Rule) -> None:
    """Restore one box to `actor` under `rule`, or emit a message if its boxes are at the maximum."""
    if actor.meters["boxes"].value == actor.slots:
        play.remark(actor, "has every box already", rule)
    add_points(play, actor, "boxes", 1, rule)
