"""The `Game` subclass of The Lens: its registered types and verbs, and its hooks."""

from typing import Any

from msgspec.structs import replace

from gloaming.rulesets.lens import abilities, creation, fields, harm, improve, karma, odds, rest, roll, tweak, views
from gloaming.rulesets.lens.attempt import TARGETS
from gloaming.rulesets.lens.brace import BRACES, KNOCKOUTS
from gloaming.rulesets.lens.roll_result import Throw
from gloaming.rulesets.lens.rules import BUY, KARMA, RULES, VETERAN
from gloaming.rulesets.lens.sheet import POOLS, Character, HouseRules, Lens
from gloaming.rulesets.lens.withering import AFFLICTIONS, TIMERS, restore_maximums, sync_afflictions
from gloaming.sdk import Cell, Choices, Game, Stepper, Value, Widget, stop_timers


class LensGame(Game[Character, HouseRules]):
    """The rule set of The Lens."""

    name = "lens"
    title = "The Lens"
    credit = (
        "The Lens belongs to its authors, who publish its rules at thelens-srd.pages.dev. Gloaming is not affiliated "
        "with them."
    )
    rulebook = RULES
    actor_type = Character
    house_type = HouseRules
    piece_types = (rest.PendingRest, Throw, harm.Blow)
    meters = POOLS
    rated_arguments = ("ability", "faction")
    token_bars = ("body", "mind")
    rests = ("rest", "undisturbed-rest")
    phrases = views.PHRASES
    bookkeeping = views.BOOKKEEPING
    own_verbs = (
        creation.New,
        abilities.SetAbility,
        abilities.SetFaction,
        roll.RollChallenge,
        roll.RollSave,
        tweak.Tweak,
        odds.Odds,
        harm.Hit,
        harm.Accept,
        harm.Spend,
        harm.Heal,
        karma.Karma,
        rest.Rest,
        improve.Award,
        improve.Improve,
    )
    own_conditions = (*BRACES.values(), *KNOCKOUTS.values(), *AFFLICTIONS.values())
    own_timers = (*TIMERS, rest.REST_TIMER)

    def label(self, field: str) -> str:
        """Return the display name of `field`."""
        return "XP" if field == "xp" else super().label(field)

    def fields(self, play: Lens, actor: Character) -> dict[str, Value]:
        """Return the game's own fields of `actor` by name."""
        return fields.get_fields(actor)

    def set_field(self, play: Lens, actor: Character, field: str, text: str) -> bool:
        """Assign `text` to `field` of `actor`. Return False if `field` is not a count, flag or Quality."""
        return fields.set_field(play, actor, field, text)

    def as_new(self, play: Lens, actor: Character) -> dict[str, Any]:
        """Return the arguments of the `new` that recreates `actor`."""
        return creation.build_new_arguments(actor)

    def reset_actor(self, play: Lens, actor: Character) -> Character:
        """Return `actor` after the default reset, unwithered, and with no Void, Trauma, XP, Karma or veteran status."""
        actor = super().reset_actor(play, restore_maximums(actor))
        return replace(actor, void=0, void_spent=0, trauma=0, xp=0, karma=0, karma_used=False, veteran=False)

    def overridden(self, play: Lens, before: Character, after: Character) -> None:
        """Synchronize the afflictions of `after`. Raise CommandRefusedError if it is a PC with a pool of size 0."""
        if zero_size_pools := fields.list_zero_size_pools(after):
            raise BUY.broken(f"{after.name} is a PC, whose maximum {self.label(zero_size_pools[0])} is at least 1.")
        sync_afflictions(play, after)

    def problems(self, play: Lens, actor: Character) -> list[tuple[str, str]]:
        """Return a (field, message) pair for each problem with the pools, abilities and factions of `actor`."""
        return fields.find_actor_problems(actor)

    def created(self, play: Lens, actor: Character, like: Character | None) -> None:
        """Clear the Karma of `actor` if it is a copy of `like`, and synchronize its afflictions."""
        if like:
            # Karma and a running rest apply to the original actor only, so the copy inherits neither.
            stop_timers(play, play.update(actor, karma=0, karma_used=False), rest.REST_TIMER.name)
        sync_afflictions(play, actor)

    def ended(self, play: Lens, boundary: str) -> None:
        """If `boundary` is the session, clear every actor's `karma_used` flag and make new PCs veterans."""
        for actor in play.actors() if boundary == "session" else ():
            play.change(actor, KARMA, karma_used=False)
            if abilities.is_new_character(actor):
                play.change(actor, VETERAN, veteran=True)

    def stepper(self, play: Lens, meter: str) -> Stepper | None:
        """Return the actions of the − and + buttons of `meter`."""
        return views.build_stepper(meter)

    def sheet(self, play: Lens, actor: Character) -> list[Widget]:
        """Return the game's widgets for the sheet of `actor`."""
        return views.build_sheet(play, actor)

    def glance(self, play: Lens, actor: Character) -> dict[str, Cell]:
        """Return the Void and Trauma columns of `status` for `actor`."""
        return {"Void": str(actor.void), "Trauma": str(actor.trauma)}

    def marks(self, play: Lens, actor: Character) -> list[str]:
        """Return the label for the pending Karma of `actor`, if it has any."""
        return views.list_status_labels(actor)

    def panel(self, play: Lens) -> list[Widget]:
        """Return the game's widgets for the GM's panel."""
        return views.PANEL

    def choices(self, play: Lens) -> dict[str, Choices]:
        """Return the difficulty names as form suggestions for `vs`."""
        return {"vs": {name: f"{name.capitalize()} {target}" for name, target in TARGETS.items()}}
