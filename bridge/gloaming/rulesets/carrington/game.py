"""The `Game` subclass of The Carrington Event: its registered types and verbs, and its hooks."""

from typing import Any

from gloaming.rulesets.carrington import aspects, boxes, compel, concession, creation, fields, invoke, odds, roll, views
from gloaming.rulesets.carrington.boundaries import BOUNDARIES, RESET_HANDLERS
from gloaming.rulesets.carrington.ladder import RANKS
from gloaming.rulesets.carrington.rules import RULES
from gloaming.rulesets.carrington.sheet import Carrington, Character, HouseRules
from gloaming.sdk import HOUSE, Cell, Game, Stepper, Value, Widget


class CarringtonGame(Game[Character, HouseRules]):
    """The rule set of The Carrington Event."""

    name = "carrington"
    title = "The Carrington Event"
    credit = (
        "The Carrington Event is published at cybersphere.me: see what-are-aspects-in-the-carrington-event and "
        "carrington-resolution there. Gloaming is not affiliated with it."
    )
    rulebook = RULES
    actor_type = Character
    house_type = HouseRules
    piece_types = (roll.AbilityRoll, compel.CompelOffer, concession.Ballot)
    meters = ("boxes",)
    rated_arguments = ("ability",)
    boxed_meters = ("boxes",)
    token_bars = ("boxes",)
    boundaries = BOUNDARIES
    phrases = views.PHRASES
    meter_words = views.METER_WORDS
    bookkeeping = views.BOOKKEEPING
    own_verbs = (
        creation.New,
        fields.Set,
        roll.RollAbility,
        odds.Odds,
        invoke.Invoke,
        invoke.Tag,
        compel.Compel,
        concession.Concede,
        boxes.Spend,
        boxes.Recover,
        aspects.AddAspect,
        aspects.RewordAspect,
        aspects.SwapAspect,
        aspects.Knack,
    )
    own_conditions = (concession.OUT,)

    def label(self, field: str) -> str:
        """Return the display name of `field`, without the prefix of an ability."""
        return super().label(field.removeprefix(fields.ABILITY_PREFIX))

    def fields(self, play: Carrington, actor: Character) -> dict[str, Value]:
        """Return the game's own fields of `actor` by name."""
        return fields.get_fields(actor)

    def open_field(self, play: Carrington, actor: Character, field: str) -> Value | None:
        """Return the rank of `actor` in the ability that `field` names, or None for any other field."""
        return fields.get_ability_field(actor, field)

    def set_field(self, play: Carrington, actor: Character, field: str, text: str) -> bool:
        """Assign `text` to `field` of `actor`. Return False if `field` is not one of the game's own."""
        return fields.set_field(play, actor, field, text)

    def as_new(self, play: Carrington, actor: Character) -> dict[str, Any]:
        """Return the arguments of the `new` command that would create the sheet of `actor`."""
        return creation.get_creation_arguments(play, actor)

    def reset_actor(self, play: Carrington, actor: Character) -> Character:
        """Return `actor` after the default reset, with no used aspect, Compel or Concession."""
        return creation.reset_transient_fields(super().reset_actor(play, actor))

    def overridden(self, play: Carrington, before: Character, after: Character) -> None:
        """Raise CommandRefusedError if the override left `after` with invalid aspects."""
        aspects.validate_aspects(play, after)

    def problems(self, play: Carrington, actor: Character) -> list[tuple[str, str]]:
        """Return a (field, message) pair for each problem with the aspects and ability names of `actor`."""
        invalid_names = [name for name in actor.abilities if name != " ".join(name.casefold().split())]
        message = "An ability's name is in lower case, with single spaces."
        return aspects.find_aspect_problems(actor) + [(f"abilities.{name}", message) for name in invalid_names]

    def created(self, play: Carrington, actor: Character, like: Character | None) -> None:
        """Reset the transient fields of `actor` if it is a copy of `like`, and add it to the open votes."""
        if like:
            play.put(creation.reset_transient_fields(actor))
        concession.join_votes(play, actor)

    def removing(self, play: Carrington, actor: Character) -> None:
        """Update the open votes for the removal of `actor`."""
        concession.leave_votes(play, actor)

    def house_changed(self, play: Carrington, before: HouseRules) -> None:
        """Resize every actor's slots if the house rule `aspects` differs from its value in `before`."""
        if slot_delta := play.house.aspects - before.aspects:
            for actor in play.actors():
                aspects.add_slots(play, actor, slot_delta, HOUSE)

    def ended(self, play: Carrington, boundary: str) -> None:
        """Run the reset handler of `boundary` for every actor."""
        for actor in play.actors():
            RESET_HANDLERS[boundary](play, actor)

    def stepper(self, play: Carrington, meter: str) -> Stepper | None:
        """Return the actions of the − and + buttons of `meter`."""
        return views.build_stepper(meter)

    def sheet(self, play: Carrington, actor: Character) -> list[Widget]:
        """Return the game's widgets for the sheet of `actor`."""
        return views.build_sheet(play, actor)

    def glance(self, play: Carrington, actor: Character) -> dict[str, Cell]:
        """Return the Compel and Concession columns of `status` for `actor`."""
        return views.build_status_columns(actor)

    def marks(self, play: Carrington, actor: Character) -> list[str]:
        """Return the labels for the free bonus and the pending failures of `actor`."""
        return views.list_status_labels(actor)

    def panel(self, play: Carrington) -> list[Widget]:
        """Return the game's widgets for the GM's panel."""
        return views.PANEL

    def choices(self, play: Carrington) -> dict[str, tuple[str, ...]]:
        """Return the rank names as form suggestions for `vs`."""
        return {"vs": tuple(RANKS)}
