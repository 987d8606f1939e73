"""The state that is reset at the end of a turn, a scene, a session and a chapter."""

from msgspec.structs import replace

from gloaming.rulesets.carrington.roll import AbilityRoll
from gloaming.rulesets.carrington.rules import (
    COMPEL_PACE,
    FAILED_ROLL,
    FREE_BONUS,
    NEW_CHAPTER,
    ONCE_A_SCENE,
    OPEN_ROLL,
    RECOVERY,
)
from gloaming.rulesets.carrington.sheet import Carrington, Character
from gloaming.sdk import find_roll, format_list, refill

BOUNDARIES: dict[str, tuple[str, ...]] = {
    "turn": ("turn",),
    "scene": ("turn", "scene"),
    "session": ("session",),
    "chapter": ("turn", "scene", "chapter"),
}


def _end_turn(play: Carrington, actor: Character) -> None:
    """Clear the free bonus of `actor` if it lasts only for this turn."""
    if actor.free_bonus == "turn":
        play.change(actor, FREE_BONUS, free_bonus="none")


def _end_scene(play: Carrington, actor: Character) -> None:
    """Mark the aspects of `actor` as unused, and report that its open roll closes."""
    if used_texts := [aspect.text for aspect in actor.aspects if aspect.used]:
        play.update(actor, aspects=tuple(replace(aspect, used=False) for aspect in actor.aspects))
        play.remark(actor, f"can invoke {format_list(used_texts)} again", ONCE_A_SCENE)
    if find_roll(play, actor, AbilityRoll):
        play.remark(actor, "roll closed", OPEN_ROLL)


def _end_session(play: Carrington, actor: Character) -> None:
    """Clear the `offered` flag of `actor`, and remind the GM if it is a PC with no accepted Compel."""
    if not actor.npc and not actor.compelled:
        play.remark(actor, "is due a Compel next session", COMPEL_PACE, secret=True)
    play.change(actor, COMPEL_PACE, offered=False)


def _end_chapter(play: Carrington, actor: Character) -> None:
    """Refill the boxes of `actor`, and reset its Compel and Concession fields."""
    refill(play, actor, [("boxes", RECOVERY)])
    play.change(actor, NEW_CHAPTER, compelled=False, conceded=False, offered=False)
    play.change(actor, FREE_BONUS, free_bonus="none")
    play.change(actor, FAILED_ROLL, minor_compels=0, owed_failures=0)


RESET_HANDLERS = {"turn": _end_turn, "scene": _end_scene, "session": _end_session, "chapter": _end_chapter}
