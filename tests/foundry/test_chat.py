"""Conversion of journal entries and rolls to Foundry chat messages."""

import pytest

from gloaming.engine.dice import Die
from gloaming.engine.text.summaries import EventSummary
from gloaming.engine.widgets import Modifier, RollResult
from gloaming.foundry.chat import build_message, build_roll_data
from gloaming.protocol.messages import EntryView


@pytest.mark.parametrize(
    ("dice", "amounts", "formula", "total"),
    [
        ([Die(12, 7), Die(12, 3), Die(6, 2, sign=-1)], [2, 0, -1], "2d12 - 1d6 + 2 - 1", 9),
        ([Die(20, 4, sign=0), Die(20, 17)], [], "2d20", 17),
        ([Die("F", -1), Die("F", 1), Die("F", 1)], [3], "3dF + 3", 4),
        ([Die(6, 5, sign=-1), Die(6, 2)], [], "0 - 1d6 + 1d6", -3),
    ],
)
def test_roll_terms_sum_to_the_total(dice, amounts, formula, total):
    data = build_roll_data(RollResult("Roll", tuple(dice), tuple(Modifier("bonus", amount) for amount in amounts)))
    term_sum, sign = 0, 1
    for term in data["terms"]:
        if "operator" in term:
            sign = int(f"{term['operator']}1")
        else:
            faces = [result["result"] for result in term.get("results", ()) if result["active"]]
            term_sum += sign * (sum(faces) if "results" in term else term["number"])
    assert (data["formula"], data["total"], term_sum) == (formula, total, total)


def test_card_escapes_html_and_a_reused_entry_number_gets_a_new_message_id():
    cards = [
        build_message(EntryView(7, timestamp, "GM", "new", EventSummary("<img src=x>"), id=f"7 {timestamp}"), post=True)
        for timestamp in (1.0, 2.0)
    ]
    assert cards[0].content == "<p>&lt;img src=x&gt;</p>"
    assert cards[0].id != cards[1].id


def test_card_neutralizes_inline_roll_and_embed_syntax():
    content = build_message(EntryView(7, 1.0, "GM", "new", EventSummary("[[9d6]] @Embed[Actor.a]")), post=True).content
    assert "[[" not in content
    assert "Embed[" not in content
    assert content.replace("\N{WORD JOINER}", "") == "<p>[[9d6]] @Embed[Actor.a]</p>"
