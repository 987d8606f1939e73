"""Gaining and spending Hope, Fear and Stress outside a roll."""

from typing import Annotated

from gloaming.rulesets.daggerheart.rules import FEAR, HOPE, OPENING_FEAR, STRESS
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart
from gloaming.sdk import (
    ADDITIONS,
    Amount,
    BaseSpend,
    CommandRefusedError,
    ErrorCode,
    Name,
    Rule,
    Selector,
    Usage,
    Verb,
    about,
    add_points,
    find_meter,
    normalize_name,
    pay,
    select,
)

PoolOwner = Annotated[Selector, about("Characters, or `table` for Fear.")]


class Spend(BaseSpend, frozen=True):
    """Spend Hope, mark Stress, or spend the table's Fear. If one of several cannot pay, nobody does."""

    usage = Usage("who amount pool", "spend ana 1 hope", access="owner", onstage=True)
    pools = ("hope", "stress", "fear")

    who: PoolOwner
    pool: Annotated[Name, about("hope, stress or fear.")]

    def resolve_pool(self, play: Daggerheart) -> str:
        """Return the pool that `pool` matches, which must be Fear if and only if `who` is `table`."""
        return _resolve_pool(play, self.who, self.pool, self.pools)

    def charge_targets(self, play: Daggerheart, pool: str) -> None:
        """Deduct `amount` from the table's Fear, or from any other `pool` of each selected actor."""
        if pool == "fear":
            pay_fear(play, self.amount, FEAR)
        else:
            super().charge_targets(play, pool)

    def charge_actor(self, play: Daggerheart, actor: Character, pool: str) -> None:
        """Mark `amount` Stress on `actor`, or deduct `amount` from any other `pool`."""
        if pool == "stress":
            _mark_stress(play, actor, self.amount)
        else:
            pay(play, actor, pool, self.amount, HOPE if pool == "hope" else ADDITIONS)


class Gain(Verb, frozen=True, tag="gain"):
    """Give characters Hope, or the table Fear. What passes the cap is lost."""

    usage = Usage("who amount pool", "gain table 1 fear")

    who: PoolOwner
    amount: Amount
    pool: Annotated[Name, about("hope or fear.")]

    def resolve(self, play: Daggerheart) -> None:
        """Add `amount` to the table's Fear, or to `pool` of each actor that `who` selects."""
        pool = _resolve_pool(play, self.who, self.pool, ("hope", "fear"))
        play.announce("Gained")
        if pool == "fear":
            gain_fear(play, self.amount, FEAR)
            return
        for actor in select(play, self.who):
            if pool == "hope":
                gain_hope(play, actor, self.amount, HOPE)
            else:
                add_points(play, actor, pool, self.amount, ADDITIONS)


def gain_hope(play: Daggerheart, actor: Character, amount: int, rule: Rule) -> None:
    """Add `amount` Hope to `actor` under `rule`, and report any excess over the cap as lost."""
    hope = play.get_actor(actor.id).meters["hope"]
    add_points(play, actor, "hope", amount, rule)
    if (lost := hope.value + amount - hope.max) > 0:
        play.remark(actor, f"{lost} Hope lost at the cap of {hope.max}", HOPE)


def gain_fear(play: Daggerheart, amount: int, rule: Rule) -> None:
    """Add `amount` Fear to the table under `rule`, and report any excess over the cap as lost."""
    fear, cap = play.table.fear + amount, play.house.max_fear
    play.change(play.table, rule, fear=min(fear, cap))
    if fear > cap:
        play.remark(None, f"{fear - cap} Fear lost at the cap of {cap}.", FEAR)


def pay_fear(play: Daggerheart, amount: int, rule: Rule) -> None:
    """Deduct `amount` Fear from the table under `rule`.

    Raises:
        CommandRefusedError: If the principal is not the GM, or if `amount` exceeds the Fear and `--force` is not given.
    """
    if not play.principal.gm:
        raise CommandRefusedError(ErrorCode.FORBIDDEN, "Only the GM may spend Fear.")
    fear = play.table.fear
    if amount > fear:
        play.forbid(rule, f"The GM has {fear} Fear and needs {amount}. It comes from rolls with Fear.")
    play.change(play.table, rule, fear=max(0, fear - amount))


def update_opening_fear(play: Daggerheart, old_party_size: int, new_party_size: int) -> None:
    """Set Fear to `new_party_size` if play has not started and Fear still equals `old_party_size`. Both are capped."""
    table, cap = play.table, play.house.max_fear
    if not table.roller and table.scene == table.session == 1 and table.fear == min(old_party_size, cap):
        play.change(table, OPENING_FEAR, fear=min(new_party_size, cap))


def _resolve_pool(play: Daggerheart, who: str, user_input: str, allowed_pools: tuple[str, ...]) -> str:
    """Return the pool that `user_input` matches, which must be Fear if and only if `who` is `table`."""
    pool = find_meter(play, user_input, allowed_pools)
    if (pool == "fear") != (normalize_name(who) == "table"):
        raise FEAR.broken("Fear belongs to `table`, and every other pool to a character: `spend table 1 fear`.")
    return pool


def _mark_stress(play: Daggerheart, actor: Character, amount: int) -> None:
    """Mark `amount` Stress on `actor`. Forbid an amount above the count of unmarked boxes."""
    stress = actor.meters["stress"]
    if amount > (unmarked_count := stress.max - stress.value):
        reason = f"has room for {unmarked_count} Stress, not {amount}" if play.reads(actor) else "cannot mark that"
        play.forbid(STRESS, f"{actor.name} {reason}.")
    add_points(play, actor, "stress", amount, STRESS)
