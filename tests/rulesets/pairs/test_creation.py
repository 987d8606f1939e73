"""Character creation in Pairs, and the export and import of scores."""

import pytest
from msgspec.structs import replace

from gloaming.engine.execution.inputs import GM
from gloaming.engine.verb import CommandEnvelope
from tests.support.in_memory_campaign import InMemoryCampaign


@pytest.mark.parametrize(
    "change", ["set kit dex 7", "set kit body-type calm", "set kit str 1", "house body_types.big none"]
)
def test_as_new_arguments_recreate_the_scores(change):
    in_memory_campaign = InMemoryCampaign(
        "pairs", "house body_types.big str-dex", "new Kit --str 15 --body-type big --action-bonus 2", change
    )
    with in_memory_campaign.campaign.open_view(GM) as play:
        kit = play.get_actor(in_memory_campaign.get_actor_id("kit"))
        fields = in_memory_campaign.game.as_new(play, kit)
    in_memory_campaign.send_envelope(CommandEnvelope(command={"type": "new", "name": "Twin", **fields}))
    copy = in_memory_campaign.get_entities()[in_memory_campaign.get_actor_id("twin")]
    assert (copy.scores, copy.action_bonus) == (kit.scores, 2)


def test_validation_names_the_missing_score():
    in_memory_campaign = InMemoryCampaign("pairs", "new Kit")
    with in_memory_campaign.campaign.open_view(GM) as play:
        kit = play.get_actor(in_memory_campaign.get_actor_id("kit"))
        incomplete_actor = replace(kit, scores={name: score for name, score in kit.scores.items() if name != "wis"})
        assert [field for field, _ in in_memory_campaign.game.problems(play, incomplete_actor)] == ["scores.wis"]


def test_rolled_scores_list_every_die():
    (line,) = InMemoryCampaign("pairs").run_line(f"new Kit --roll --dice {','.join(['3,1,6,1'] * 6)}").story.lines
    assert [roll.title for roll in line.rolls] == ["STR", "DEX", "CON", "INT", "WIS", "CHA"]
    assert [(die.face, die.sign) for die in line.rolls[0].dice] == [(3, 1), (1, 0), (6, 1), (1, 1)]


def test_csv_round_trip_applies_the_body_type_once(gloam):
    gloam("init pairs")
    gloam("new Kit --str 15 --body-type powerful")
    gloam("export cast.csv")
    gloam("import cast.csv")
    assert gloam("get kit str") == "16"
    gloam("remove kit")
    gloam("import cast.csv")
    assert (gloam("get kit str"), gloam("get kit body-type")) == ("16", "Powerful")


def test_file_edit_that_removes_a_score_is_reported_and_not_applied(gloam):
    gloam("init pairs")
    gloam("new Kit --wis 14")
    actor_path = gloam.root / "actors" / "kit.json"
    actor_path.write_text(actor_path.read_text(encoding="utf-8").replace('"wis": 14,', ""), encoding="utf-8")
    result = gloam.run_line("get kit wis")
    assert result.stdout.strip() == "14"
    assert "scores.wis: It is missing." in result.stderr
