"""The widgets of The Lens for the sheet and the GM's panel."""

from gloaming.rulesets.lens.abilities import format_factions, is_new_character
from gloaming.rulesets.lens.attempt import find_challenge_violation, find_spend_violation
from gloaming.rulesets.lens.fields import COUNT_FIELDS, QUALITY_FIELDS
from gloaming.rulesets.lens.karma import find_karma_violation
from gloaming.rulesets.lens.roll_result import Throw
from gloaming.rulesets.lens.sheet import POOLS, QUALITIES, Character, Lens
from gloaming.rulesets.lens.tweak import build_tweak_buttons
from gloaming.sdk import (
    Action,
    Grid,
    Group,
    Stepper,
    Text,
    Value,
    Widget,
    build_step,
    button,
    find_roll,
    format_count,
    get_disabled_reason,
)

PHRASES: dict[tuple[str, Value], str] = {
    ("karma-used", True): "no more Karma this session",
    ("karma-used", False): "open to Karma again",
    ("veteran", True): "past the caps of creation",
    ("veteran", False): "under the caps of creation",
}

BOOKKEEPING = frozenset(
    ("karma-used", "veteran", "void-spent", "Healed", "Challenge", "Save", "Experience", "Abilities", "Factions")
)

_ROLL_FIELDS = "vs boost luck void"
_HIT_FIELDS = "amount pool ask luck void"


def list_status_labels(actor: Character) -> list[str]:
    """Return the label for the pending Karma of `actor`, or an empty list if it has none."""
    return [f"Karma: next roll {format_count(actor.karma, 'tier')} down"] if actor.karma else []


def build_sheet(play: Lens, actor: Character) -> list[Widget]:
    """Return the widgets for the abilities, actions, values and latest roll of `actor`."""
    widgets: list[Widget] = []
    if actor.abilities:
        rows = tuple(
            (name, ability.pool.capitalize(), ability.training.capitalize(), ability.talent)
            for name, ability in actor.abilities.items()
        )
        roll_actions = tuple(
            button(
                actor,
                name,
                "roll",
                ask=_ROLL_FIELDS,
                pool=name,
                disabled=get_disabled_reason(find_challenge_violation(actor, ability.pool)),
            )
            for name, ability in actor.abilities.items()
        )
        widgets.append(Grid(("Ability", "Pool", "Training", "Talent"), rows, roll_actions))
    widgets.append(Group("", (*_build_player_actions(play, actor), *_build_referee_actions(play, actor))))
    widgets += [Text(text, label) for label, text in _get_sheet_values(play, actor).items() if text]
    if throw := find_roll(play, actor, Throw):
        # The stored prompts of earlier entries must not change, so the form's setting is added here.
        tweak_actions = [
            action.with_form(require="mod") if action.ask else action for action in build_tweak_buttons(play, throw)
        ]
        widgets.append(Group("Latest roll", (throw.result(), *tweak_actions)))
    return widgets


def build_stepper(meter: str) -> Stepper:
    """Return the − and + actions of `meter`. The Referee's − is damage, and a player's is spending."""
    decrease = build_step("Hit", "hit", meter), build_step("Spend", "spend", meter)
    return Stepper(decrease, (build_step("Heal", "heal", meter),))


def _get_sheet_values(play: Lens, actor: Character) -> dict[str, str]:
    """Return the text values of the sheet of `actor` by label. A value that does not apply is the empty string."""
    bravery_note = " (can pay as Bravery)" if actor.void > actor.trauma else ""
    qualities = [
        f"{pool.capitalize()} {quality.capitalize()} {bonus:+}"
        for pool in POOLS
        for quality in QUALITIES
        if (bonus := actor.get_quality(pool, quality))
    ]
    campaign = play.house.campaign_type
    unassigned = campaign.faction_dice - sum(actor.factions.values()) if is_new_character(actor) else 0
    return {
        "Void": f"{actor.void}{bravery_note}",
        "Trauma": str(actor.trauma),
        "XP": str(actor.xp),
        "Save": f"3d{campaign.save_die}",
        "Qualities": ", ".join(qualities),
        "Withered": ", ".join(f"{pool.capitalize()} by {lost_points}" for pool, lost_points in actor.withered.items()),
        "Factions": ", ".join(
            filter(None, (format_factions(actor), f"{unassigned}d6 to place" if unassigned > 0 else ""))
        ),
    }


def _build_player_actions(play: Lens, actor: Character) -> tuple[Action, ...]:
    """Return the buttons that the owner of `actor` can use."""
    price = play.house.xp_per_point
    improve_reason = f"{actor.name} has {actor.xp} XP, and a point costs {price}." if actor.xp < price else ""
    pool_choices: dict[str, tuple[str, ...]] = {"pool": POOLS}
    spendable_pools = (*POOLS, "void") if actor.void > actor.trauma else POOLS
    spendable_pools = tuple(pool for pool in spendable_pools if not find_spend_violation(actor, pool))
    spend_reason = get_disabled_reason(find_spend_violation(actor, "body"))
    # Every condition that prevents a Body Challenge prevents all Challenges.
    challenge_reason = get_disabled_reason(find_challenge_violation(actor, "body"))
    spend_choices = {"pool": (*spendable_pools, *play.settings.meters)}
    return (
        button(
            actor,
            "Challenge",
            "roll",
            ask=f"pool {_ROLL_FIELDS} talent training",
            choices=pool_choices,
            disabled=challenge_reason,
        ).as_primary(),
        # Sent as `roll --save`, since a form's live odds come from the same fields.
        button(actor, "Save", "roll", ask=f"pool {_ROLL_FIELDS}", choices=pool_choices, save=True).as_primary(),
        button(actor, "Spend", "spend", ask="amount pool luck void", choices=spend_choices, disabled=spend_reason),
        button(actor, "Rest 8 hours", "rest").as_rare(),
        button(actor, "Improve", "improve", ask="amount pool", choices=pool_choices, disabled=improve_reason).as_rare(),
    )


def _build_referee_actions(play: Lens, actor: Character) -> tuple[Action, ...]:
    """Return the buttons for `actor` that only the Referee can use."""
    karma_reason = get_disabled_reason(find_karma_violation(play, actor, 1))
    ability_choices = {"name": tuple(actor.abilities), "pool": POOLS}
    field_labels = {field: play.game.label(field) for field in (*COUNT_FIELDS, *QUALITY_FIELDS)}
    rare_actions = (
        button(actor, "Heal", "heal", ask="amount pool"),
        button(actor, "Karma", "karma", ask="amount", disabled=karma_reason),
        button(actor, "Award XP", "award", ask="amount"),
        button(actor, "Ability", "ability", ask="name pool talent training remove", choices=ability_choices).with_form(
            show="talent training"
        ),
        button(actor, "Faction", "faction", ask="name dice", choices={"name": tuple(actor.factions)}),
        button(actor, "Set a number", "set", ask="field value", choices={"field": field_labels}),
    )
    return button(actor, "Hit", "hit", ask=_HIT_FIELDS), *(action.as_rare() for action in rare_actions)


PANEL: list[Widget] = [
    Action("Hit", "hit", ask=("who", *_HIT_FIELDS.split())),
    Action("Heal", "heal", ask=("who", "amount", "pool")),
    Action("Save", "roll", {"who": "party", "save": True}, ("who", "pool", "vs"), {"pool": POOLS}),
    Action("Rest 8 hours", "rest", {"who": "party"}, ("who", "disturbed")),
    Action("Award XP", "award", {"who": "party"}, ("who", "amount")).as_rare(),
]
