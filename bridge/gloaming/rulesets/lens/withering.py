"""Afflictions: the indefinite conditions of a Fall, which reduce a pool daily until the GM clears them."""

from functools import partial

from msgspec.structs import replace

from gloaming.rulesets.lens.rules import AFFLICTED, CURE, WITHER
from gloaming.rulesets.lens.sheet import POOLS, Character, Lens, Pool
from gloaming.sdk import DAY, Condition, Timer, add_points, limits, set_meter, start_timer, stop_timers


def sync_afflictions(play: Lens, actor: Character) -> None:
    """Start the withering timer of each new affliction of `actor`, and restore the pool of each cleared one."""
    for pool, affliction in AFFLICTIONS.items():
        actor, timer_name = play.get_actor(actor.id), f"wither-{pool}"
        if affliction.name not in actor.conditions:
            _restore_withered_pool(play, stop_timers(play, actor, timer_name), pool)
        elif timer_name not in actor.timers:
            start_timer(play, actor, timer_name, DAY)


def restore_maximums(actor: Character) -> Character:
    """Return `actor` with the points in `actor.withered` added back to each pool's maximum."""
    meters = dict(actor.meters)
    for pool, lost_points in actor.withered.items():
        meters[pool] = replace(meters[pool], max=min(meters[pool].max + lost_points, limits.AMOUNT))
    return replace(actor, meters=meters, withered={})


def _wither_pool(pool: Pool, play: Lens, actor: Character) -> None:
    """Lower `pool` of `actor` by 1: its value and maximum, or by the house rule `wither` only its value.

    A maximum never drops below 1.
    """
    maximum = actor.meters[pool].max
    if play.house.wither == "current":
        add_points(play, actor, pool, -1, WITHER)
    elif maximum > 1:
        add_points(play, actor, pool, -1, WITHER)
        set_meter(play, actor, pool, WITHER, max=maximum - 1)
        play.update(actor, withered={**actor.withered, pool: min(actor.withered.get(pool, 0) + 1, limits.AMOUNT)})


def _restore_withered_pool(play: Lens, actor: Character, pool: Pool) -> None:
    """Add the withered points back to the maximum of `pool` of `actor`, and remove their record."""
    if pool in actor.withered:
        set_meter(play, actor, pool, CURE, max=restore_maximums(actor).meters[pool].max)
        play.update(
            actor, withered={other_pool: points for other_pool, points in actor.withered.items() if other_pool != pool}
        )


def _create_affliction(name: str, text: str) -> Condition:
    """Return the indefinite condition `name` with the description `text`, whose hooks synchronize its timer."""
    return Condition(name, AFFLICTED, text, indefinite=True, applied=sync_afflictions, cleared=sync_afflictions)


AFFLICTIONS: dict[Pool, Condition] = {
    "body": _create_affliction("grievous-wound", "No Boosts on Body rolls. Body withers by 1 a day until cured."),
    "mind": _create_affliction("amnesiac", "No Boosts on Mind rolls. Mind withers by 1 a day until cured."),
    "spirit": _create_affliction("haunted", "No Boosts on Spirit rolls. Spirit withers by 1 a day until cured."),
    "luck": _create_affliction("calamity", "No Boosts on any roll. Luck withers by 1 a day until cured."),
}

TIMERS = tuple(
    Timer(f"wither-{pool}", f"{pool.capitalize()} withers", partial(_wither_pool, pool), every=lambda house: DAY)
    for pool in POOLS
)
