"""Chat cards: one for each public entry, with its dice as Foundry's Roll data."""

from html import escape
from itertools import groupby
from typing import Any

import msgspec

from gloaming.engine.dice import sum_dice
from gloaming.engine.text.summaries import format_summary_line
from gloaming.engine.widgets import RollResult
from gloaming.foundry.world import derive_document_id
from gloaming.protocol.foundry_messages import ChatCard
from gloaming.protocol.messages import EntryView

#: A card lists every roll, but only this many are passed to Foundry, whose dice modules animate them all.
MAX_ROLL_COUNT = 12


def find_speaker_id(entry: EntryView) -> str:
    """Return the id of the only subject that dice_total in `entry`, or else of its only subject, or else ""."""
    lines = [line for line in entry.story.lines if line.subject]
    subjects = {line.subject for line in lines if line.rolls} or {line.subject for line in lines}
    return subjects.pop() if len(subjects) == 1 else ""


def build_message(entry: EntryView, *, post: bool, speaker: str = "", include_rolls: bool = True) -> ChatCard:
    """Return the chat card of `entry`.

    Args:
        entry: The entry's public view.
        post: Whether the card is new. Otherwise it only updates an existing message.
        speaker: The UUID of the actor that the card is about, or "".
        include_rolls: Whether the message gets Roll data.
    """
    rolls = [roll for line in entry.story.lines for roll in line.rolls if roll.dice] if include_rolls else []
    # The content is what remains of the card when the module is off.
    # Foundry would roll `[[1d6]]` and embed `@Embed[...]`, so an invisible word joiner goes before each bracket.
    text = escape(format_summary_line(entry.story, max_count=12)).replace("[", "\N{WORD JOINER}[")
    return ChatCard(
        derive_document_id(entry.id),
        entry.sender,
        f"<p><s>{text}</s></p>" if entry.undone else f"<p>{text}</p>",
        msgspec.json.encode(entry).decode(),
        tuple(map(build_roll_data, rolls[:MAX_ROLL_COUNT])),
        post,
        speaker,
    )


def build_roll_data(roll: RollResult) -> dict[str, Any]:
    """Return `roll` as the data of `Roll.fromData`. A die that is excluded from the total is an inactive result."""
    parts: list[tuple[bool, str, dict[str, Any]]] = []
    for (sides, is_negative), group in groupby(roll.dice, lambda die: (die.sides, die.sign < 0)):
        results = [{"result": die.face, "active": bool(die.sign)} for die in group]
        kind = {"class": "FateDie", "faces": 3} if sides == "F" else {"class": "Die", "faces": sides}
        parts.append((is_negative, f"{len(results)}d{sides}", kind | {"number": len(results), "results": results}))
    dice_total = sum_dice(roll.dice)
    amounts = [modifier.amount for modifier in roll.modifiers if modifier.amount]
    parts += [(amount < 0, str(abs(amount)), {"class": "NumericTerm", "number": abs(amount)}) for amount in amounts]
    if parts[0][0]:
        parts.insert(0, (False, "0", {"class": "NumericTerm", "number": 0}))
    formula_parts, terms = [], []
    for is_negative, text, term in parts:
        operator = "-" if is_negative else "+"
        formula_parts += [operator, text]
        terms += [{"class": "OperatorTerm", "operator": operator}, term]
    return {
        "class": "Roll",
        "formula": " ".join(formula_parts[1:]),
        "total": dice_total + sum(amounts) if roll.total is None else roll.total,
        "evaluated": True,
        "terms": [term | {"evaluated": True} for term in terms[1:]],
    }
