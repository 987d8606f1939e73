"""The verbs for meters: `refresh`, and `spend` with the base class from which a game derives its own."""

from typing import Annotated, Any, ClassVar

from gloaming.engine.meters import find_meter, list_meter_names, list_track_names, pay, set_meter
from gloaming.engine.play import Play
from gloaming.engine.rulebook import OVERRIDE
from gloaming.engine.selectors import select
from gloaming.engine.text.name_matching import match_name
from gloaming.engine.values import MAX_LIST_LENGTH, Amount, Name, Who, about
from gloaming.engine.verb import Usage, Verb


class BaseSpend(Verb, frozen=True, tag="spend"):
    """The fields and control flow of `spend`.

    A subclass supplies `usage` and the help text, lists the game's `pools`, and overrides the steps that its rules
    change.
    """

    #: The game's own pools that `pool` accepts. Custom meters are always accepted.
    pools: ClassVar[tuple[str, ...]] = ()

    who: Who
    amount: Amount
    pool: Annotated[Name, about("The meter to spend from.")]

    def resolve(self, play: Play) -> None:
        """Deduct `amount` from `pool` for every target. If one payment is refused, so is the whole command."""
        pool = self.resolve_pool(play)
        play.announce("Spent")
        self.charge_targets(play, pool)

    def resolve_pool(self, play: Play) -> str:
        """Return the name in `pools`, or of the custom meter, that the user input `pool` matches."""
        return find_meter(play, self.pool, self.pools)

    def charge_targets(self, play: Play, pool: str) -> None:
        """Deduct `amount` from `pool` of each actor that `who` selects."""
        for actor in select(play, self.who):
            self.charge_actor(play, actor, pool)

    def charge_actor(self, play: Play, actor: Any, pool: str) -> None:
        """Deduct `amount` from `pool` of `actor`, under the rule for custom meters."""
        pay(play, actor, pool, self.amount)


class Spend(BaseSpend, frozen=True):
    """Spend points from a meter that gloam.toml adds."""

    usage = Usage("who amount pool", "spend ana 1 grit", access="owner", onstage=True, section="Any game")


class Refresh(Verb, frozen=True, tag="refresh"):
    """Reset meters outside the rules: pools fill, and tracks that count up empty."""

    usage = Usage("who meters", "refresh party", section="Any game")

    who: Who
    meters: Annotated[tuple[Name, ...], MAX_LIST_LENGTH, about("The meters to reset. The default is all.")] = ()

    def resolve(self, play: Play) -> None:
        """Reset `meters` of each selected actor, with the same consequences as `set`."""
        all_names = list_meter_names(play)
        names = [match_name(name, all_names, "meter") for name in self.meters] or all_names
        track_names = list_track_names(play)
        play.announce("Refreshed")
        for actor in select(play, self.who):
            before = play.get_actor(actor.id)
            for name in names:
                if meter := before.meters.get(name):
                    set_meter(play, actor, name, OVERRIDE, value=0 if name in track_names else meter.max)
            if (after := play.get_actor(actor.id)) is not before:
                play.game.overridden(play, before, after)
