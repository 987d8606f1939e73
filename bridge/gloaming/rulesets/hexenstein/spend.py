"""The `spend` command, which pays for skills."""

from typing import Annotated

from gloaming.rulesets.hexenstein.rest import end_rest
from gloaming.rulesets.hexenstein.rules import DRAIN, OVERSPENDING, UNCONSCIOUS
from gloaming.rulesets.hexenstein.sheet import SKILL_POOLS, Character, Hexenstein, HouseRules
from gloaming.rulesets.hexenstein.vitality import get_vitality_state
from gloaming.sdk import (
    BaseSpend,
    Name,
    Usage,
    Violation,
    about,
    enforce_rules,
    pay,
)


class Spend(BaseSpend, frozen=True):
    """Spend points on a skill. If one of several cannot pay, nobody does."""

    usage = Usage("who amount pool", "spend ana 1 aether", access="owner", onstage=True)
    pools = SKILL_POOLS

    pool: Annotated[Name, about("aether, pattern, flux or void.")]

    def charge_actor(self, play: Hexenstein, actor: Character, pool: str) -> None:
        """Deduct `amount` from `pool` of `actor`, who must be conscious and not Drained, and end their rest."""
        enforce_rules(play, find_spend_violation(actor))
        is_overdrawn = self.amount > actor.meters[pool].value
        pay(play, actor, pool, self.amount, OVERSPENDING, _format_refill_hint(play.house, pool) if is_overdrawn else "")
        end_rest(play, actor)


def find_spend_violation(actor: Character) -> Violation | None:
    """Return the violation if `actor` is unconscious, dead or Drained, and otherwise None."""
    if not actor.conditions:
        return None
    if state := get_vitality_state(actor):
        return Violation(UNCONSCIOUS, f"{actor.name} is {state.capitalize()} and cannot spend.")
    if "drain" in actor.conditions:
        return Violation(DRAIN, f"{actor.name} is Drained and cannot spend until the Drain ends.")
    return None


def _format_refill_hint(house: HouseRules, pool: str) -> str:
    """Return a sentence that names the rest that refills `pool` under the rules of `house`, or "" if none does."""
    pools_by_rest = {
        "a Short Rest": house.short_rest_refreshes,
        "a Long Rest": house.long_rest_refreshes,
        "the first Long Rest after a sunrise or sunset": house.gloom_refreshes,
    }
    return next(
        (f"{pool.capitalize()} returns on {rest}." for rest, pools in pools_by_rest.items() if pool in pools), ""
    )
