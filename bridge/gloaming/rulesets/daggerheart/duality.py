"""Roll resolution: success or failure, Hope or Fear, and the consequences."""

from collections.abc import Container
from typing import Literal

from msgspec import Struct

from gloaming.rulesets.daggerheart.hold import Held
from gloaming.rulesets.daggerheart.pools import gain_fear, gain_hope
from gloaming.rulesets.daggerheart.rules import DUALITY, NPC_ROLL, REACTION, REPORTED
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart, find_character
from gloaming.sdk import Die, Modifier, Roll, RollResult, Value, add_points, get_roll_id, record_roll, sum_dice

#: "none" is an NPC's roll that is not a critical.
type DualitySide = Literal["hope", "fear", "critical", "none"]

#: Shown with the roll, because a point gained and a point spent on the same roll appear as no change.
_REWARD_NOTES = {"hope": "Gives 1 Hope", "fear": "Gives the GM 1 Fear", "critical": "Gives 1 Hope and clears 1 Stress"}


def get_duality_side(hope: int, fear: int) -> DualitySide:
    """Return the side of a PC's roll from the faces of its `hope` and `fear` dice."""
    return "critical" if hope == fear else "hope" if hope > fear else "fear"


def get_npc_side(face: int) -> DualitySide:
    """Return the side of an NPC's roll from the `face` of its d20."""
    return "critical" if face == 20 else "none"


def is_success(total: int, side: DualitySide, difficulty: int | None) -> bool | None:
    """Return whether `side` is critical or `total` reaches `difficulty`.

    The result is None for a roll that is not a critical and has no Difficulty.
    """
    return True if side == "critical" else None if difficulty is None else total >= difficulty


def format_outcome(side: DualitySide, success: bool | None) -> str:
    """Return the outcome text for `side` and `success`, such as "failure with Hope"."""
    if side == "critical":
        return "critical success"
    verdict = {True: "success", False: "failure", None: ""}[success]
    return verdict if side == "none" else f"{verdict} with {side.capitalize()}".lstrip()


class Difficulty(Struct, frozen=True, forbid_unknown_fields=True):
    """A roll's Difficulty: its `base`, and the GM's invokes that raise it."""

    base: int
    raises: tuple[Modifier, ...] = ()
    #: Whether any part of it is an NPC's number.
    secret: bool = False

    @property
    def total(self) -> int:
        """The sum of `base` and `raises`."""
        return self.base + sum(modifier.amount for modifier in self.raises)

    def format_breakdown(self) -> str:
        """Return the total as text, followed by its terms if it has been raised."""
        parts = "".join(f" + {modifier.amount} {modifier.source}" for modifier in self.raises)
        return f"Difficulty {self.total}" + (f" ({self.base}{parts})" if parts else "")


def compute_difficulty(play: Daggerheart, held: Held, *, secret: bool = False) -> Difficulty | None:
    """Return the Difficulty from `held.vs` or else the target, with `held.raises` added, or None if neither gives one.

    The result is secret if `secret` is True, or if any of its terms comes from an NPC's sheet.
    """
    target = find_character(play, held.against)
    base = target.difficulty if held.vs is None and target else held.vs
    if base is None:
        return None
    secret = secret or held.vs is None or any(bonus.secret for bonus in held.raises)
    return Difficulty(base, tuple(bonus.build_modifier(can_read_secrets=True) for bonus in held.raises), secret)


class RollSetup(Struct, frozen=True):
    """All inputs of a roll except its dice."""

    actor: Character
    held: Held
    difficulty: Difficulty | None
    reaction: bool
    #: The modifiers other than invokes.
    modifiers: tuple[Modifier, ...] = ()
    notes: tuple[str, ...] = ()
    #: The count of sources of advantage, minus the count of sources of disadvantage.
    net_advantage: int = 0
    #: Whether an NPC's roll is a critical by the host system's rules. If None, a 20 on its d20 is one.
    npc_critical: bool | None = None
    #: If not empty, a PC's action roll gives no Hope, Fear or Stress reward, and this note says why.
    no_reward_note: str = ""

    def list_all_modifiers(self) -> tuple[Modifier, ...]:
        """Return `modifiers`, followed by those of the held invokes."""
        # An NPC's modifiers are visible only to the GM. A PC's are public, so secret labels are redacted.
        return (
            *self.modifiers,
            *(bonus.build_modifier(can_read_secrets=self.actor.npc) for bonus in self.held.bonuses),
        )


class DualityRoll(Roll, frozen=True, kw_only=True, tag="roll"):
    """A character's latest roll."""

    title: str
    dice: tuple[Die, ...]
    side: DualitySide
    modifiers: tuple[Modifier, ...] = ()
    difficulty: Difficulty | None = None
    notes: tuple[str, ...] = ()

    @property
    def total(self) -> int:
        """The sum of the dice and the modifiers."""
        return sum_dice(self.dice) + sum(modifier.amount for modifier in self.modifiers)

    @property
    def success(self) -> bool | None:
        """Whether the roll succeeded, or None if it has no Difficulty and is not a critical."""
        return is_success(self.total, self.side, self.difficulty.total if self.difficulty else None)

    def result(self) -> RollResult:
        """Return the roll's widget."""
        against = self.difficulty.format_breakdown() if self.difficulty else ""
        outcome_text = format_outcome(self.side, self.success)
        return RollResult(
            self.title, self.dice, self.modifiers, self.total, against, outcome_text, self.success, self.notes
        )

    def fields(self) -> dict[str, Value]:
        """Return the fields that `get roll FIELD` reads."""
        return {
            "total": self.total,
            "difficulty": self.difficulty.total if self.difficulty else "none",
            "success": "none" if self.success is None else self.success,
            "with": self.side,
        }

    def secret_fields(self) -> tuple[str, ...]:
        """Return the fields that players may not read: `difficulty`, if it is secret."""
        return ("difficulty",) if self.difficulty and self.difficulty.secret else ()


def resolve_roll(play: Daggerheart, setup: RollSetup, dice: tuple[Die, ...], moved: Container[str] = ()) -> None:
    """Record the roll of `dice` under `setup`, grant its Hope, Fear or Stress reward, and apply its aim.

    `moved` names the resources that Foundry's sheet has already updated, which are left unchanged.
    """
    actor, aim = setup.actor, setup.held.aim
    side: DualitySide
    if setup.npc_critical is not None:
        side = "critical" if setup.npc_critical else "none"
    elif actor.npc:
        side = get_npc_side(next((die.face for die in dice if die.sides == 20 and die.sign == 1), 0))
    else:
        side = get_duality_side(dice[0].face, dice[1].face)
    is_reward_eligible = not (actor.npc or setup.reaction)
    roll = DualityRoll(
        id=get_roll_id(actor),
        owner=actor.id,
        title=aim.format_title() if aim else "Reaction roll" if setup.reaction else "Action roll",
        dice=dice,
        side=side,
        modifiers=setup.list_all_modifiers(),
        difficulty=setup.difficulty,
        notes=(*setup.notes, setup.no_reward_note or _REWARD_NOTES[side]) if is_reward_eligible else setup.notes,
    )
    record_roll(play, roll, NPC_ROLL if actor.npc else REACTION if setup.reaction else DUALITY)
    if is_reward_eligible and not setup.no_reward_note:
        if side in ("hope", "critical") and "hope" not in moved:
            gain_hope(play, actor, 1, DUALITY)
        if side == "critical" and "stress" not in moved:
            add_points(play, actor, "stress", -1, DUALITY)
        if side == "fear" and "fear" not in moved:
            gain_fear(play, 1, DUALITY)
    if aim and roll.success:
        aim.apply_success(play, critical=side == "critical")
    elif aim and roll.success is None:
        play.remark(None, "The roll had no Difficulty, so the GM says whether it succeeded.", REPORTED)
        play.emit_prompt(aim.build_success_action(play))
