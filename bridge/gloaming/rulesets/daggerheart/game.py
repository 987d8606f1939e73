"""The `Game` subclass of Daggerheart: its registered types and verbs, and its hooks."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from gloaming.rulesets.daggerheart import (
    cards,
    compel,
    creation,
    hold,
    odds,
    pools,
    release,
    report,
    roll,
    tracker,
    views,
)
from gloaming.rulesets.daggerheart.aspects import get_aspect_fields
from gloaming.rulesets.daggerheart.conditions import STANDARD_CONDITIONS, is_stress_full, sync_vulnerable
from gloaming.rulesets.daggerheart.duality import DualityRoll
from gloaming.rulesets.daggerheart.foundry_profile import FOUNDRYBORNE
from gloaming.rulesets.daggerheart.foundryborne import FollowSheet, SheetRoll
from gloaming.rulesets.daggerheart.invoke import refund_bonus
from gloaming.rulesets.daggerheart.rules import FEAR, HOPE, RULES
from gloaming.rulesets.daggerheart.sheet import METERS, Character, Daggerheart, FearTable, HouseRules
from gloaming.sdk import (
    CAST,
    OVERRIDE,
    Choices,
    Count,
    Game,
    Meter,
    Stepper,
    Value,
    Widget,
    limits,
    read_number,
    set_meter,
)


class DaggerheartGame(Game[Character, HouseRules, FearTable]):
    """The rule set of Daggerheart with the Aspects supplement."""

    name = "daggerheart"
    title = "Daggerheart with Aspects"
    credit = (
        "Aspects is a fan supplement for Daggerheart. The core mechanics come from the Daggerheart System Reference "
        "Document, © Critical Role, LLC, under the Darrington Press Community Gaming License (daggerheart.com). "
        "Gloaming is not affiliated with Darrington Press, Critical Role or the supplement's author."
    )
    rulebook = RULES
    actor_type = Character
    house_type = HouseRules
    table_type = FearTable
    piece_types = (cards.AspectCard, hold.Held, DualityRoll, compel.CompelOffer)
    meters = METERS
    boxed_meters = ("stress",)
    track_meters = ("stress",)
    token_bars = ("stress", "hope")
    rated_arguments = ("experience",)
    foundry_profile = FOUNDRYBORNE
    subjects = ("aspect",)
    meter_words = views.METER_WORDS
    bookkeeping = views.BOOKKEEPING
    own_conditions = STANDARD_CONDITIONS
    own_verbs = (
        creation.New,
        roll.RollDice,
        odds.Odds,
        hold.Invoke,
        hold.Hold,
        release.Release,
        compel.Compel,
        tracker.AddAspect,
        tracker.ClearAspect,
        tracker.RevealAspect,
        tracker.RewordAspect,
        tracker.ListAspects,
        tracker.Enter,
        creation.SetExperience,
        pools.Spend,
        pools.Gain,
        report.Report,
        SheetRoll,
        FollowSheet,
    )

    def label(self, field: str) -> str:
        """Return the display name of `field`."""
        return {"free": "Free invokes", "held": "Held bonus"}.get(field) or super().label(field)

    def fields(self, play: Daggerheart, actor: Character) -> dict[str, Value]:
        """Return the sheet fields of `actor` and its held bonus, by field name."""
        return creation.get_sheet_fields(actor) | {"held": hold.sum_held_bonuses(hold.get_held(play, actor))}

    def as_new(self, play: Daggerheart, actor: Character) -> dict[str, Any]:
        """Return the arguments of the `new` that recreates `actor`."""
        return creation.build_new_arguments(actor)

    def reset_actor(self, play: Daggerheart, actor: Character) -> Character:
        """Return `actor` after the default reset, with its starting Hope and no Stress marked."""
        actor = super().reset_actor(play, actor)
        meters = creation.build_starting_meters(actor.meters["hope"].max, actor.meters["stress"].max)
        return replace(actor, meters=actor.meters | meters, vulnerable_from_stress=UNSET)

    def table_fields(self, play: Daggerheart) -> dict[str, Value]:
        """Return the table's Fear, its cap, and the count of live cards, by field name."""
        live_count = sum(card.state == "live" for card in play.list_objects(cards.AspectCard))
        return {"fear": play.table.fear, "fear.max": play.house.max_fear, "aspects": live_count}

    def subject_fields(self, play: Daggerheart, kind: str, name: str) -> dict[str, Value]:
        """Return the fields of the Aspect `name`. `kind` is always "aspect"."""
        return get_aspect_fields(play, name)

    def set_field(self, play: Daggerheart, actor: Character, field: str, text: str) -> bool:
        """Set the sheet field `field` of `actor` from `text`. Return False if `field` is not a sheet field."""
        if is_sheet_field := field in creation.get_sheet_fields(actor):
            creation.write_field(play, actor, field, text)
        return is_sheet_field

    def set_table_field(self, play: Daggerheart, field: str, text: str) -> None:
        """Set the table's Fear from `text`.

        Raises:
            CommandRefusedError: If `field` is not "fear", or if `text` is not a count within the cap.
        """
        if field == "fear.max":
            raise FEAR.broken("The cap on Fear is a house rule. Change it with `gloam house max_fear N`.")
        if field != "fear":
            super().set_table_field(play, field, text)
        fear, cap = read_number(text, "Fear", Count), play.house.max_fear
        if fear > cap:
            raise FEAR.broken(f"Fear is at most {cap}, not {fear}. The house rule max_fear raises that.")
        play.change(play.table, OVERRIDE, fear=fear)

    def problems(self, play: Daggerheart, actor: Character) -> list[tuple[str, str]]:
        """Return a (field, message) pair for each invalid sheet field of `actor`."""
        return creation.find_sheet_issues(actor)

    def meter_changed(self, play: Daggerheart, before: Character, name: str) -> None:
        """Update Vulnerable if `name` is "stress"."""
        if name == "stress":
            sync_vulnerable(play, before, was_stress_full=is_stress_full(before))

    def overridden(self, play: Daggerheart, before: Character, after: Character) -> None:
        """Update Vulnerable for the change of Stress since `before`, which a file edit makes without `set_meter`."""
        sync_vulnerable(play, after, was_stress_full=is_stress_full(before))

    def command_resolved(self, play: Daggerheart) -> None:
        """Release the held invokes whose Aspect the command removed."""
        release.release_lapsed_invokes(play)

    def created(self, play: Daggerheart, actor: Character, like: Character | None) -> None:
        """Set Hope and its cap to 0 if `actor` is an NPC. For a PC, update the opening Fear."""
        sync_vulnerable(play, actor, was_stress_full=like is not None)
        if actor.npc:
            play.update(actor, meters=actor.meters | {"hope": Meter(0, 0)})
        else:
            pools.update_opening_fear(play, _count_pcs(play) - 1, _count_pcs(play))

    def removing(self, play: Daggerheart, actor: Character) -> None:
        """Discard the cards of `actor`, update the opening Fear, and refund what it holds and its open Compels."""
        for card in play.list_objects(cards.AspectCard, actor.id):
            cards.discard_card(play, card, CAST)
        if not actor.npc:
            pools.update_opening_fear(play, _count_pcs(play), _count_pcs(play) - 1)
        # Hope leaves with the actor, so only Fear and free invokes are returned.
        held = hold.get_held(play, actor)
        for bonus in (*held.bonuses, *held.raises):
            if bonus.paid != "hope":
                refund_bonus(play, actor, bonus)
        for offer in play.list_objects(compel.CompelOffer, actor.id):
            offer.decline(play, actor)

    def house_changed(self, play: Daggerheart, before: HouseRules) -> None:
        """Clamp Fear to its new cap, and shift each PC's Hope cap by the change in `max_hope` since `before`."""
        play.change(play.table, FEAR, fear=min(play.table.fear, play.house.max_fear))
        # Each cap moves by the difference, which keeps a scar or a companion's bonus.
        if delta := play.house.max_hope - before.max_hope:
            for actor in play.actors("party"):
                set_meter(play, actor, "hope", HOPE, max=max(0, min(actor.meters["hope"].max + delta, limits.AMOUNT)))

    def ended(self, play: Daggerheart, boundary: str) -> None:
        """Release everything that is held and update the live cards, if `boundary` is "scene"."""
        if boundary == "scene":
            # A refunded free invoke decides whether its card goes dormant, so the release comes first.
            release.release_all(play)
            cards.end_scene(play)

    def stepper(self, play: Daggerheart, meter: str) -> Stepper | None:
        """Return the actions of the − and + buttons of `meter`."""
        return views.build_stepper(meter)

    def sheet(self, play: Daggerheart, actor: Character) -> list[Widget]:
        """Return the sheet widgets of `actor`."""
        return views.build_sheet(play, actor)

    def marks(self, play: Daggerheart, actor: Character) -> list[str]:
        """Return the short labels for what `actor` holds."""
        return views.list_marks(play, actor)

    def tracker(self, play: Daggerheart) -> list[Widget]:
        """Return the Fear gauge and the visible cards."""
        return views.build_tracker(play)

    def panel(self, play: Daggerheart) -> list[Widget]:
        """Return the GM's buttons for Aspects, Hope and Fear."""
        return views.build_panel(play)

    def choices(self, play: Daggerheart) -> dict[str, Choices]:
        """Return the form suggestions, by argument name."""
        return views.get_choices(play)


def _count_pcs(play: Daggerheart) -> int:
    """Return the number of PCs in the campaign."""
    return len(play.state.index.get("party", ()))
