"""The commands that Foundryborne rolls and sheets send. Complete rolls are in tests/e2e/foundry/foundryborne."""

import pytest

from gloaming.engine.verb import CommandEnvelope
from gloaming.protocol.messages import Refused
from tests.support.in_memory_campaign import InMemoryCampaign

DICE = [{"sides": 12, "face": 2}, {"sides": 12, "face": 9}]


@pytest.fixture
def in_memory_campaign():
    return InMemoryCampaign("daggerheart", "new Wren", "new Ogre --npc", "set table fear 3", "set wren stress 5")


def send_player_command(in_memory_campaign, verb="foundryborne-roll", **fields):
    """Send `verb` with `fields` as Wren's player, and return the response."""
    return in_memory_campaign.send_envelope(
        CommandEnvelope(command={"type": verb, "who": "wren", **fields}), in_memory_campaign.create_player("Wren")
    )


def get_pool_values(in_memory_campaign):
    """Return Wren's Hope, Wren's Stress and the table's Fear."""
    return tuple(
        int(in_memory_campaign.get_field(*subject_and_field))
        for subject_and_field in (("wren", "hope"), ("wren", "stress"), ("table", "fear"))
    )


def test_pc_costs_are_clamped_and_do_not_deduct_fear(in_memory_campaign):
    send_player_command(in_memory_campaign, dice=DICE, total=11, costs=[["hope", 5], ["stress", 3], ["fear", 3]])
    assert get_pool_values(in_memory_campaign) == (0, 6, 4)


@pytest.mark.parametrize(
    "fields",
    [
        {"dice": DICE, "total": 11, "costs": [["hope", -3]]},
        {"dice": DICE[:1], "total": 2, "costs": [["hope", 1]]},
        {"dice": DICE, "total": 11, "costs": [["fear", 3]], "who": "ogre"},
        {"verb": "foundryborne-sheet", "values": {"hope": "6"}},
    ],
)
def test_refused_command_changes_no_pool(in_memory_campaign, fields):
    assert isinstance(send_player_command(in_memory_campaign, **fields), Refused)
    assert get_pool_values(in_memory_campaign) == (2, 5, 3)


def send_roll(in_memory_campaign, *faces, sides=12, **fields):
    """Report a roll of `faces` as the GM, and return the notes of its result."""
    dice = [{"sides": sides, "face": face} for face in faces]
    command = {"type": "foundryborne-roll", "who": "wren", "dice": dice, "total": sum(faces), **fields}
    response = in_memory_campaign.send_envelope(CommandEnvelope(command=command))
    (result,) = [roll for line in response.story.lines for roll in line.rolls]
    return result.notes


@pytest.mark.parametrize("faces", [(9, 2), (2, 9), (5, 5)])
@pytest.mark.parametrize("status", ["dead", "defeated", "unconscious"])
def test_an_incapacitated_roller_pays_and_gets_no_reward(in_memory_campaign, status, faces):
    notes = send_roll(in_memory_campaign, *faces, roller={"statuses": ["hidden", status]}, costs=[["hope", 1]])
    assert get_pool_values(in_memory_campaign) == (1, 5, 3)
    assert notes[-1] == f"Gives no Hope or Fear while {status}"


def test_other_statuses_do_not_prevent_a_reward(in_memory_campaign):
    send_roll(in_memory_campaign, 5, 5, roller={"statuses": ["deathMove", "vulnerable"]})
    assert get_pool_values(in_memory_campaign) == (3, 4, 3)


def test_a_roll_that_skips_resources_announces_no_reward(in_memory_campaign):
    assert (
        send_roll(in_memory_campaign, 9, 2, roller={}, moved=["hope", "fear", "stress"])[-1] == "Gives no Hope or Fear"
    )
    assert get_pool_values(in_memory_campaign) == (2, 5, 3)


@pytest.mark.parametrize(
    ("face", "threshold", "reaction", "expected_side"),
    [
        (18, 18, False, "critical"),
        (17, 18, False, "none"),
        (19, 18, True, "none"),
        (20, None, False, "none"),
        (20, None, True, "critical"),
    ],
)
def test_an_npcs_critical_follows_its_threshold(in_memory_campaign, face, threshold, reaction, expected_side):
    send_roll(
        in_memory_campaign, face, sides=20, who="ogre", reaction=reaction, roller={"critical_threshold": threshold}
    )
    assert in_memory_campaign.get_field("roll", "with") == expected_side


@pytest.mark.parametrize(("targets", "expected_difficulty"), [([], "none"), ([15], "0")])
def test_difficulty_zero_counts_only_with_targets(in_memory_campaign, targets, expected_difficulty):
    send_roll(in_memory_campaign, 9, 2, roller={}, difficulty=0, targets=targets)
    assert in_memory_campaign.get_field("roll", "difficulty") == expected_difficulty


def test_a_report_without_roller_or_held_uses_the_default_rules(in_memory_campaign):
    send_roll(in_memory_campaign, 20, sides=20, who="ogre")
    assert in_memory_campaign.get_field("roll", "with") == "critical"
    in_memory_campaign.run_line("aspect add Fog")
    in_memory_campaign.run_line("invoke wren fog")
    assert send_roll(in_memory_campaign, 9, 2, difficulty=0, moved=["hope", "fear", "stress"])[-1] == "Gives 1 Hope"
    assert (
        in_memory_campaign.get_field("roll", "total"),
        in_memory_campaign.get_field("roll", "difficulty"),
        in_memory_campaign.get_field("wren", "held"),
    ) == ("13", "0", "0")


def test_claim_consumes_only_the_held_items_it_covers(in_memory_campaign):
    for line in ("aspect add Fog", "aspect add Mud", "aspect add Rain"):
        in_memory_campaign.run_line(line)
    in_memory_campaign.run_line("hold wren --invoke fog --invoke mud --gm-invoke rain --create Cover --vs 9")

    def get_state():
        return (
            in_memory_campaign.get_field("roll", "total"),
            in_memory_campaign.get_field("roll", "difficulty"),
            in_memory_campaign.get_field("wren", "held"),
        )

    send_roll(in_memory_campaign, 9, 2, held={"bonuses": [{"source": "Mud", "amount": 2}] * 2})
    assert get_state() == ("13", "none", "2")
    send_roll(in_memory_campaign, 9, 2, held={"priority": "after-reaction"})
    assert get_state() == ("11", "9", "2")
    assert in_memory_campaign.get_field("aspect:cover", "free") == "1"
    send_roll(in_memory_campaign, 9, 2, reaction=True, difficulty=10, held={"priority": "first"})
    assert get_state() == ("11", "12", "2")


@pytest.mark.parametrize(
    ("source", "claim_fields", "expected_total_and_held"),
    [
        ("a secret Aspect", {"from_table_view": True}, ("13", "0")),
        ("Hunger", {"from_table_view": True}, ("11", "2")),
        ("Hunger", {}, ("13", "0")),
        ("a secret Aspect", {}, ("11", "2")),
    ],
)
def test_a_gms_claim_is_matched_in_the_view_that_it_names(
    in_memory_campaign, source, claim_fields, expected_total_and_held
):
    in_memory_campaign.run_line("set ogre motives Hunger")
    in_memory_campaign.run_line("invoke wren hunger")
    send_roll(in_memory_campaign, 9, 2, held={"bonuses": [{"source": source, "amount": 2}], **claim_fields})
    assert (
        in_memory_campaign.get_field("roll", "total"),
        in_memory_campaign.get_field("wren", "held"),
    ) == expected_total_and_held


def test_an_experience_claimed_by_another_roll_is_paid_for_when_ticked(in_memory_campaign):
    in_memory_campaign.run_line("experience wren Pilot 3")
    in_memory_campaign.run_line("invoke wren pilot")
    send_roll(in_memory_campaign, 2, 9, total=14, experiences=[{"source": "Pilot", "amount": 3}], held={})
    assert (
        in_memory_campaign.get_field("roll", "total"),
        in_memory_campaign.get_field("wren", "held"),
        in_memory_campaign.get_field("wren", "hope"),
    ) == (
        "14",
        "3",
        "0",
    )


def test_claim_still_matches_after_a_correction_changes_the_bonus(in_memory_campaign):
    in_memory_campaign.run_line("aspect add Fog")
    entry_number = in_memory_campaign.run_line("house invoke_bonus 4").entry
    in_memory_campaign.run_line("invoke wren fog")
    send_roll(in_memory_campaign, 9, 2, held={"bonuses": [{"source": "Fog", "amount": 4}], "priority": "first"})
    in_memory_campaign.run_line(f"undo {entry_number}")
    assert (in_memory_campaign.get_field("roll", "total"), in_memory_campaign.get_field("wren", "held")) == ("13", "0")
