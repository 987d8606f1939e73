"""Entries as sentences, in the log's views and in the recap."""

import pytest

from tests.support.in_memory_campaign import InMemoryCampaign

HEXENSTEIN = "hexenstein", "new Ana --aether 4 --vitality 4 --armor 2"
CARRINGTON = "carrington", "new Ana --archetype Duelist --mystery Locket --flaw Proud"
DAGGERHEART = "daggerheart", "new Ana --class Ranger"


@pytest.mark.parametrize(
    ("setup", "line", "expected_texts"),
    [
        (HEXENSTEIN, "spend ana 2 aether", ["Ana spends 2 Aether (4→2)."]),
        (HEXENSTEIN, "hit ana 3", ["Hit for 3", "Ana loses 2 Armor (2→0) and 1 Vitality (4→3)."]),
        (HEXENSTEIN, "set ana aether 1", ["Set", "Ana: Aether 4→1."]),
        (HEXENSTEIN, "apply ana hexed --custom", ["Ana is now Hexed."]),
        (HEXENSTEIN, "advance 5m", ["Time passes, 5m", "It is day 1 12:05."]),
        ((*HEXENSTEIN, "spend ana 1 aether"), "undo", ["Undid [2] Spent", "Ana: Aether 3→4."]),
        (HEXENSTEIN, "end scene", ["The scene ends"]),
        (CARRINGTON, "invoke ana proud --narrative", ["Narrative effect", "Ana invokes Proud and spends 1 Box (5→4)."]),
        (DAGGERHEART, "spend ana 2 stress", ["Ana marks 2 Stress (0→2)."]),
        (DAGGERHEART, "gain table 1 fear", ["Fear 1→2."]),
        (
            (*DAGGERHEART, "compel ana ranger 'The trail calls'", "compel ana ranger Again"),
            "accept ana",
            ["Ana accepts: Compel of Ranger, for 1 Hope: The trail calls. Ana gains 1 Hope (2→3)."],
        ),
    ],
)
def test_entry_reads_as_sentences(setup, line, expected_texts):
    campaign = InMemoryCampaign(*setup, line)
    summary = campaign.run_line("log --limit 1").value[0].story
    texts = [summary.title, *((line.name if line.subject else "") + line.sentence for line in summary.lines)]
    assert list(filter(None, texts)) == expected_texts


def test_recap_omits_bookkeeping_and_repeated_headlines():
    campaign = InMemoryCampaign(
        *CARRINGTON, "compel ana proud --minor", "accept ana", "roll ana charm --dice 6,1", "end scene"
    )
    recap = campaign.run_line("recap").value
    assert "- **Ana** rolls Charm: -1, Poor, defeat by 1.\n- The scene ends\n" in recap
    assert [text for text in ("Owed", "Minor compels", "Scene 1→2", "roll closed", "Accepted") if text in recap] == []
