"""The commands that deal damage and heal."""

from typing import Annotated

from gloaming.rulesets.hexenstein.psyche import handle_psyche_change
from gloaming.rulesets.hexenstein.rest import end_rest
from gloaming.rulesets.hexenstein.rules import DYING, POOLS, PSYCHE, UNCONSCIOUS
from gloaming.rulesets.hexenstein.sheet import METERS, Hexenstein
from gloaming.rulesets.hexenstein.vitality import apply_damage, set_vitality_state
from gloaming.sdk import Amount, Name, Usage, Verb, Who, about, add_points, find_meter, select


class Hit(Verb, frozen=True, tag="hit"):
    """Deal damage: to Armor and then Vitality, or to Psyche."""

    usage = Usage("who amount pool", "hit ana 2", onstage=True)

    who: Who
    amount: Amount
    pool: Annotated[Name, about("vitality or psyche.")] = "vitality"

    def resolve(self, play: Hexenstein) -> None:
        """End the rest of each selected living actor, and deal `amount` damage to its `pool`."""
        pool = find_meter(play, self.pool, ("vitality", "psyche"))
        play.announce(f"Hit for {self.amount}")
        for actor in (selection := select(play, self.who)):
            if "dead" in actor.conditions:
                selection.skip_actor(play, actor, "is already dead", DYING)
                continue
            actor = end_rest(play, actor)
            if pool == "vitality":
                apply_damage(play, actor, self.amount)
            else:
                add_points(play, actor, pool, -self.amount, PSYCHE if pool == "psyche" else POOLS)
                handle_psyche_change(play, actor)


class Heal(Verb, frozen=True, tag="heal"):
    """Give points back, up to the maximum. Healing Vitality wakes the living."""

    usage = Usage("who amount pool", "heal ana 2", onstage=True)

    who: Who
    amount: Amount
    pool: Annotated[Name, about("Any pool.")] = "vitality"

    def resolve(self, play: Hexenstein) -> None:
        """Add `amount` to `pool` of each selected living actor, and wake it if `pool` is Vitality."""
        pool = find_meter(play, self.pool, METERS)
        play.announce("Healed")
        for actor in (selection := select(play, self.who)):
            if "dead" in actor.conditions:
                selection.skip_actor(play, actor, "is dead, and beyond healing until the GM clears Dead", UNCONSCIOUS)
                continue
            add_points(play, actor, pool, self.amount, {"vitality": DYING, "psyche": PSYCHE}.get(pool, POOLS))
            handle_psyche_change(play, actor)
            if pool == "vitality":
                set_vitality_state(play, actor, "")
