"""The commands that subtract and add a meter's points."""

from typing import Annotated, ClassVar

from gloaming.rulesets.custom.rules import POINTS, SPENDING
from gloaming.rulesets.custom.sheet import Character, Custom
from gloaming.sdk import (
    Amount,
    BaseSpend,
    CommandRefusedError,
    ErrorCode,
    Name,
    Usage,
    Verb,
    Who,
    about,
    add_points,
    find_meter,
    list_track_names,
    pay,
    select,
)


class Spend(BaseSpend, frozen=True):
    """Spend points from a meter. An overspend is refused."""

    usage = Usage("who amount pool", "spend ana 1 luck", access="owner", onstage=True)

    def charge_actor(self, play: Custom, actor: Character, pool: str) -> None:
        """Deduct `amount` from `pool` of `actor`."""
        pay(play, actor, pool, self.amount, SPENDING)


class _PointsVerb(Verb, frozen=True):
    #: 1 to add `amount`, or -1 to subtract it.
    sign: ClassVar[int]
    #: A template with the field `amount`.
    headline: ClassVar[str]

    who: Who
    amount: Amount
    pool: Annotated[Name | None, about("The meter. The default is the first in gloam.toml.")] = None

    def resolve(self, play: Custom) -> None:
        """Add `amount`, multiplied by `sign`, to `pool` of each selected actor."""
        if not play.settings.meters:
            raise CommandRefusedError(ErrorCode.UNKNOWN, "This game has no meters. Declare one in gloam.toml.")
        pool = find_meter(play, self.pool, ()) if self.pool else next(iter(play.settings.meters))
        play.announce(self.headline.format(amount=self.amount))
        for actor in select(play, self.who):
            if self.sign < 0 and not actor.meters[pool].value and pool in list_track_names(play):
                play.remark(actor, f"has no {play.game.label(pool)} to lose: it counts up, with Gain", POINTS)
            add_points(play, actor, pool, self.sign * self.amount, POINTS)


class Hit(_PointsVerb, frozen=True, tag="hit"):
    """Subtract points from a meter, down to 0."""

    usage = Usage("who amount pool", "hit ana 3 hp", onstage=True)
    sign = -1
    headline = "Hit for {amount}"


class Heal(_PointsVerb, frozen=True, tag="heal"):
    """Give points back to a meter, up to its maximum."""

    usage = Usage("who amount pool", "heal ana 2 hp", onstage=True)
    sign = 1
    headline = "Healed"


class Gain(_PointsVerb, frozen=True, tag="gain"):
    """Add points to a track that counts up, or to any other meter, up to its maximum."""

    usage = Usage("who amount pool", "gain ana 1 strain", onstage=True)
    sign = 1
    headline = "Gained"
