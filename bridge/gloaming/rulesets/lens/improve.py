"""The commands that award experience points and spend them on larger pools."""

from gloaming.rulesets.lens.harm import PoolName
from gloaming.rulesets.lens.rules import IMPROVE, IMPROVE_PRICE
from gloaming.rulesets.lens.sheet import POOLS, Lens, adjust_counters, format_actor_error
from gloaming.sdk import Amount, CommandRefusedError, ErrorCode, Usage, Verb, Who, limits, match_name, select, set_meter


class Award(Verb, frozen=True, tag="award"):
    """Give experience points."""

    usage = Usage("who amount", "award party 3")

    who: Who
    amount: Amount

    def resolve(self, play: Lens) -> None:
        """Add `amount` XP to each selected actor."""
        play.announce("Experience")
        for actor in select(play, self.who):
            adjust_counters(play, actor, IMPROVE, xp=self.amount)


class Improve(Verb, frozen=True, tag="improve"):
    """Spend XP to make a pool larger by some points."""

    usage = Usage("who amount pool", "improve mira 2 body", access="owner")

    who: Who
    amount: Amount
    pool: PoolName

    def resolve(self, play: Lens) -> None:
        """Charge each selected actor the XP price, and raise the value and maximum of `pool` by `amount`."""
        pool, price = match_name(self.pool, POOLS, "pool"), self.amount * play.house.xp_per_point
        play.announce("Improved")
        for actor in select(play, self.who):
            meter = actor.meters[pool]
            if meter.max + self.amount > limits.AMOUNT:
                raise CommandRefusedError(ErrorCode.LIMIT, f"A pool holds at most {limits.AMOUNT:,} points.")
            if price > actor.xp:
                reason = f"has {actor.xp} XP and needs {price}. The GM gives more with `award`."
                play.forbid(IMPROVE_PRICE, format_actor_error(play, actor, reason))
            adjust_counters(play, actor, IMPROVE, xp=-min(price, actor.xp))
            set_meter(play, actor, pool, IMPROVE, value=meter.value + self.amount, max=meter.max + self.amount)
