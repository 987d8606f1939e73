"""Payment for a loss or a Boost: from its own pool, from Luck, or from Void as Bravery."""

from typing import Annotated

from gloaming.rulesets.lens.brace import drain_pool, predict_strain
from gloaming.rulesets.lens.rules import BRAVERY, BRAVERY_LIMIT, LUCK, LUCK_SPLIT
from gloaming.rulesets.lens.sheet import Character, Lens, Pool, adjust_counters, format_actor_error
from gloaming.sdk import Count, Rule, about, form_field, limits

LuckShare = Annotated[Count, about("How many of the points Luck pays."), form_field("Paid with Luck", hint="")]
VoidShare = Annotated[
    Count, about("How many of the points Void pays, as Bravery."), form_field("Paid with Void", hint="")
]


def split_cost(pool: Pool, amount: int, luck: int, void: int) -> dict[Pool, int]:
    """Return the points of `amount` that `pool` and Luck each pay, given the shares `luck` and `void`.

    Raise CommandRefusedError if `luck` and `void` together exceed `amount`.
    """
    if luck + void > amount:
        raise LUCK_SPLIT.broken(f"Luck and Void can pay at most the {amount} that is owed, not {luck + void}.")
    return {"luck": amount - void} if pool == "luck" else {pool: amount - luck - void, "luck": luck}


def pay_cost(play: Lens, actor: Character, pool: Pool, amount: int, rule: Rule, luck: int = 0, void: int = 0) -> None:
    """Charge `actor` `amount` points under `rule`: `void` as Bravery, `luck` from Luck and the rest from `pool`.

    Raise CommandRefusedError if the shares exceed `amount`, or if Bravery is not allowed.
    """
    cost_by_pool = split_cost(pool, amount, luck, void)
    # Void is charged first, so that the Void gained from a Fall cannot pay for the loss that caused it.
    if void:
        pay_with_bravery(play, actor, void)
    for charged_pool, share in cost_by_pool.items():
        if share:
            drain_pool(play, actor, charged_pool, share, rule if charged_pool == pool else LUCK)


def format_strain_warning(play: Lens, actor: Character, cost_by_pool: dict[Pool, int]) -> str:
    """Return a warning such as "Body would Brace" for `actor` paying `cost_by_pool`, or "" if there is no strain."""
    strains = {pool: predict_strain(play, actor, pool, share) for pool, share in cost_by_pool.items()}
    return ", ".join(f"{pool.capitalize()} would {strain_name}" for pool, strain_name in strains.items() if strain_name)


def pay_with_bravery(play: Lens, actor: Character, points: int) -> None:
    """Spend `points` Void of `actor` as Bravery, and add the Trauma.

    Raise CommandRefusedError if `actor` has less Void than `points`, or no more Void than Trauma.
    """
    actor = play.get_actor(actor.id)
    if points > actor.void:
        reason = f"has {actor.void} Void and needs {points}. Only a Fall gives more."
        raise BRAVERY_LIMIT.broken(format_actor_error(play, actor, reason))
    if actor.void <= actor.trauma:
        reason = f"has {actor.void} Void and {actor.trauma} Trauma, and Bravery needs more Void than Trauma."
        play.forbid(BRAVERY, format_actor_error(play, actor, reason))
    spend_void(play, actor, points, BRAVERY)
    adjust_counters(play, actor, BRAVERY, trauma=points if play.house.trauma_per == "point" else 1)


def spend_void(play: Lens, actor: Character, points: int, rule: Rule) -> None:
    """Subtract `points` from the Void of `actor` under `rule`, and add them to `void_spent`."""
    actor = adjust_counters(play, actor, rule, void=-points)
    play.update(actor, void_spent=min(actor.void_spent + points, limits.AMOUNT))
