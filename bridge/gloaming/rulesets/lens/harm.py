"""The commands that deal damage, spend points and heal."""

from typing import Annotated

from gloaming.rulesets.lens.attempt import find_spend_violation
from gloaming.rulesets.lens.payment import LuckShare, VoidShare, pay_cost, pay_with_bravery
from gloaming.rulesets.lens.rules import ASPECTS, LUCK, LUCK_SPLIT
from gloaming.rulesets.lens.sheet import POOLS, Character, Lens, Pool
from gloaming.sdk import (
    ADDITIONS,
    Action,
    Actor,
    Amount,
    BaseSpend,
    CommandRefusedError,
    ErrorCode,
    Name,
    Offer,
    Positive,
    Usage,
    Verb,
    Who,
    about,
    add_points,
    answer,
    button,
    enforce_rules,
    find_meter,
    form_field,
    make_offer,
    select,
)

PoolName = Annotated[Name, about("body, mind, spirit or luck."), form_field(hint="", closed=True)]


class Hit(Verb, frozen=True, tag="hit"):
    """Deal damage to a pool. More than it holds Braces it, and any loss after that is a Fall."""

    usage = Usage("who amount pool", "hit mira 5 body --luck 2", onstage=True)

    who: Who
    amount: Amount
    pool: PoolName = "body"
    luck: LuckShare = 0
    void: VoidShare = 0
    ask: Annotated[
        bool,
        about("Let the player choose what pays, with `accept --luck N --void N`."),
        form_field("Let the player choose what pays", folded=False),
    ] = False

    def resolve(self, play: Lens) -> None:
        """Deal `amount` damage to `pool` of each selected actor, or with `ask` offer its player the split."""
        if self.ask and (self.luck or self.void):
            raise CommandRefusedError(
                ErrorCode.INVALID, "--ask leaves the choice to the player, so it takes no --luck or --void."
            )
        pool = _find_pool(play, self.pool, POOLS, is_split=bool(self.ask or self.luck or self.void))
        play.announce(f"Hit for {self.amount}")
        for actor in select(play, self.who):
            if pool not in POOLS:
                add_points(play, actor, pool, -self.amount, ADDITIONS)
            elif self.ask:
                text = f"Split {self.amount} {pool.capitalize()} damage with Luck or Void"
                blow = Blow(id=play.generate_id(), owner=actor.id, text=text, pool=pool, amount=self.amount)
                make_offer(play, blow, LUCK_SPLIT)
            else:
                pay_cost(play, actor, pool, self.amount, ASPECTS, self.luck, self.void)


class Accept(answer.Accept, frozen=True):
    """Take the damage of `hit --ask`, and say how much of it Luck and Void pay."""

    usage = Usage("who offer", "accept mira --luck 2", access="owner", section="Any game")

    luck: LuckShare = 0
    void: VoidShare = 0


class Blow(Offer, frozen=True, kw_only=True, tag="blow"):
    """Pending damage whose player chooses the pools that pay. It never expires, and declining still applies it."""

    pool: Pool
    amount: Positive

    def accept(self, play: Lens, actor: Character, answer: Accept) -> None:
        """Apply the damage to `actor`, with the Luck and Void shares that `answer` gives."""
        pay_cost(play, actor, self.pool, self.amount, ASPECTS, answer.luck, answer.void)

    def decline(self, play: Lens, actor: Character) -> None:
        """Apply all of the damage to `pool` of `actor`."""
        pay_cost(play, actor, self.pool, self.amount, ASPECTS)

    def actions(self, actor: Actor) -> tuple[Action, ...]:
        """Return the buttons with which `actor` takes the damage in `pool`, or splits it."""
        return (
            button(actor, f"Take it all in {self.pool.capitalize()}", "accept", offer=self.id),
            button(actor, "Pay with Luck or Void", "accept", ask="luck void", offer=self.id),
        )


class Spend(BaseSpend, frozen=True):
    """Spend points outside a roll. Overspending Braces or Falls, as damage does."""

    usage = Usage("who amount pool", "spend mira 2 spirit", access="owner", onstage=True)
    pools = (*POOLS, "void")

    pool: Annotated[Name, about("body, mind, spirit, luck, or void as Bravery.")]
    luck: LuckShare = 0
    void: VoidShare = 0

    def resolve_pool(self, play: Lens) -> str:
        """Return the pool that `pool` matches. With `luck` or `void`, it must be one of POOLS."""
        return _find_pool(play, self.pool, self.pools, is_split=bool(self.luck or self.void))

    def charge_actor(self, play: Lens, actor: Character, pool: str) -> None:
        """Deduct `amount` from `pool` of `actor`: Void as Bravery, and any of POOLS as damage."""
        enforce_rules(play, find_spend_violation(actor, pool))
        if pool == "void":
            pay_with_bravery(play, actor, self.amount)
        elif pool in POOLS:
            pay_cost(play, actor, pool, self.amount, ASPECTS, self.luck, self.void)
        else:
            super().charge_actor(play, actor, pool)


class Heal(Verb, frozen=True, tag="heal"):
    """Give points back, up to the maximum. Conditions stay."""

    usage = Usage("who amount pool", "heal mira 3 body", onstage=True)

    who: Who
    amount: Amount
    pool: PoolName = "body"

    def resolve(self, play: Lens) -> None:
        """Add `amount` to `pool` of each selected actor, up to its maximum."""
        pool = find_meter(play, self.pool, POOLS)
        play.announce("Healed")
        for actor in select(play, self.who):
            add_points(play, actor, pool, self.amount, ASPECTS if pool in POOLS else ADDITIONS)


def _find_pool(play: Lens, user_input: str, candidates: tuple[str, ...], *, is_split: bool) -> str:
    """Return the item of `candidates`, or the custom meter, that `user_input` matches.

    Raise CommandRefusedError if there is no match, or if `is_split` is set and the match is not one of POOLS.
    """
    pool = find_meter(play, user_input, candidates)
    if is_split and pool not in POOLS:
        raise LUCK.broken(f"Luck and Void can pay only for Body, Mind, Spirit and Luck, not {play.game.label(pool)}.")
    return pool
