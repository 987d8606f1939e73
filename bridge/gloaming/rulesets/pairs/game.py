"""The `Game` subclass of Pairs: its registered types and verbs, and its hooks."""

from typing import Any

from msgspec.structs import replace

from gloaming.rulesets.pairs import ask, aspects, creation, odds, roll, turn, views
from gloaming.rulesets.pairs.attributes import ATTRIBUTES, Score, format_pair
from gloaming.rulesets.pairs.rules import ASPECT, DERIVED, RULES
from gloaming.rulesets.pairs.sheet import Character, HouseRules, Pairs, SmallCount
from gloaming.sdk import (
    OVERRIDE,
    Cell,
    Choices,
    Game,
    InvalidSettingError,
    Value,
    Widget,
    get_visible_conditions,
    normalize_condition_name,
    normalize_name,
    read_number,
)

FIELD_LABELS = {attribute: attribute.upper() for attribute in ATTRIBUTES} | {
    "action-bonus": "Action Point Bonus",
    "body-type": "Body Type",
}


class PairsGame(Game[Character, HouseRules]):
    """The Pairs rule set."""

    name = "pairs"
    title = "Pairs"
    credit = (
        "This game is Ron Helwig's (myrpg.ronhelwig.com/rules/start). It has no name yet, so Pairs is only "
        "our label for it. Gloaming is not affiliated with him."
    )
    rulebook = RULES
    actor_type = Character
    house_type = HouseRules
    piece_types = (roll.AspectRoll, ask.CalledRoll)
    bookkeeping = views.BOOKKEEPING
    own_verbs = (creation.New, roll.Roll, odds.Odds, ask.Ask, ask.Accept, turn.Turn)

    def label(self, field: str) -> str:
        """Return the display name of `field`. Attributes are in upper case."""
        return FIELD_LABELS.get(field) or super().label(field)

    def fields(self, play: Pairs, actor: Character) -> dict[str, Value]:
        """Return the scores, Aspect ratings, Body Type, Load and Action Point Bonus of `actor`, by field name."""
        fields: dict[str, Value] = {attribute: actor.scores[attribute] for attribute in ATTRIBUTES}
        fields |= aspects.get_aspect_fields(play.house, actor)
        return fields | {"body-type": actor.body_type or "none", "load": actor.load, "action-bonus": actor.action_bonus}

    def open_field(self, play: Pairs, actor: Character, field: str) -> Value | None:
        """Return the rating of `actor` if `field` is an Aspect's standard name or attribute pair, else None."""
        aspect = aspects.find_standard_aspect(field)
        return aspects.compute_rating(play.house, actor, aspect) if aspect else None

    def set_field(self, play: Pairs, actor: Character, field: str, text: str) -> bool:
        """Set `field` of `actor` from `text`. Return False if `field` is not one of this game's fields.

        Raises:
            CommandRefusedError: If `text` is invalid, or if `field` is an Aspect, which is derived from two scores.
        """
        label = self.label(field)
        if field in ATTRIBUTES:
            score = read_number(text, label, Score)
            if score != actor.scores[field]:
                play.emit_change(actor, field, actor.scores[field], score, OVERRIDE)
                play.update(actor, scores=actor.scores | {field: score})
        elif field == "load":
            play.change(actor, OVERRIDE, load=read_number(text, label))
        elif field == "action-bonus":
            play.change(actor, OVERRIDE, action_bonus=read_number(text, label, SmallCount))
        elif field == "body-type":
            creation.set_body_type(play, actor, None if normalize_name(text) in ("", "none") else text)
        elif aspects.find_standard_aspect(field) or field in aspects.get_aspect_fields(play.house, actor):
            aspect = aspects.find_aspect(play.house, field)
            name = aspects.get_aspect_name(play.house, aspect)
            raise DERIVED.broken(f"{name} follows from {format_pair(aspect)}. Set one of those scores instead.")
        else:
            return False
        return True

    def overridden(self, play: Pairs, before: Character, after: Character) -> None:
        """Emit a change event for each Aspect whose rating differs between `before` and `after`."""
        old_ratings = aspects.get_aspect_fields(play.house, before)
        for field, rating in aspects.get_aspect_fields(play.house, after).items():
            if rating != old_ratings[field]:
                play.emit_change(after, field, old_ratings[field], rating, ASPECT)

    def problems(self, play: Pairs, actor: Character) -> list[tuple[str, str]]:
        """Return a (field, message) pair for each score that `actor` lacks."""
        missing = [attribute for attribute in ATTRIBUTES if attribute not in actor.scores]
        return [(f"scores.{attribute}", "It is missing. Give a score from 1 to 30.") for attribute in missing]

    def as_new(self, play: Pairs, actor: Character) -> dict[str, Any]:
        """Return the arguments of the `new` that recreates `actor`."""
        return creation.build_new_arguments(play.house, actor)

    def reset_actor(self, play: Pairs, actor: Character) -> Character:
        """Return `actor` after the default reset, with no Action Load."""
        return replace(super().reset_actor(play, actor), load=0)

    def created(self, play: Pairs, actor: Character, like: Character | None) -> None:
        """Emit the scores of the new `actor`."""
        creation.emit_scores(play, actor)

    def house_changed(self, play: Pairs, before: HouseRules) -> None:
        """Raise InvalidSettingError if a custom Aspect name collides with a meter or a condition."""
        used_names = {*play.settings.meters, *get_visible_conditions(play)}
        for aspect, name in play.house.aspects.items():
            if normalize_condition_name(name) in used_names:
                raise InvalidSettingError(
                    f"house.aspects.{aspect}", f"{name} is already a meter or a condition. Choose another"
                )

    def sheet(self, play: Pairs, actor: Character) -> list[Widget]:
        """Return the sheet widgets of `actor`."""
        return views.build_sheet(play, actor)

    def glance(self, play: Pairs, actor: Character) -> dict[str, Cell]:
        """Return the `status` columns of `actor`, by heading."""
        return views.get_status_columns(actor)

    def panel(self, play: Pairs) -> list[Widget]:
        """Return the GM's buttons for rolls and turns."""
        return views.PANEL

    def choices(self, play: Pairs) -> dict[str, Choices]:
        """Return the form suggestions, by argument name."""
        return views.get_choices(play)
