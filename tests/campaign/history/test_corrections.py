"""`undo`, `redo` and `amend`."""

import msgspec
import pytest

from gloaming.campaign.entry_views import build_entry_views
from gloaming.engine.execution.inputs import Principal
from gloaming.engine.verb import CommandEnvelope
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import list_setup_lines


@pytest.fixture
def hexenstein():
    """A campaign whose entries 1 to 3 create Ana, Bo and an unrevealed Wolf."""
    return InMemoryCampaign("hexenstein", *list_setup_lines("hexenstein"))


@pytest.fixture
def pairs():
    return InMemoryCampaign("pairs", *list_setup_lines("pairs"))


def dump_public_history(harness):
    """Return, as JSON text, everything that a player can read of the history of `harness`."""
    player = harness.create_player("ana")
    views = list(build_entry_views(harness.game, harness.campaign.journal.read_since(1), secrets=False))
    return msgspec.json.encode(
        [views, *(harness.run_line(line, player) for line in ("log", "recap", "chart all"))]
    ).decode()


def test_undoing_a_hit_reverts_its_fall():
    harness = InMemoryCampaign("lens", *list_setup_lines("lens"), "hit ana 99 body")
    before = harness.run_line("show ana").value
    fall_number = harness.run_line("hit ana 1 body").entry
    assert harness.run_line("show ana").value != before
    harness.run_line("hit bo 1 mind")
    harness.run_line(f"undo {fall_number}")
    assert harness.run_line("show ana").value == before
    assert harness.get_field("bo", "mind") == "19"


def test_a_conflict_names_the_later_entry_and_both_can_be_undone_together(hexenstein):
    for line in ("spend ana 4 aether", "rest ana short", "spend ana 3 aether"):
        hexenstein.run_line(line)
    assert hexenstein.run_refused("undo 5").message.startswith(
        "Entry 6 (Spent: Ana Aether 4→1) could no longer stand. Ana has 0"
    )
    hexenstein.run_line("undo 5 6")
    assert hexenstein.get_field("ana", "aether") == "0"


def test_an_amend_that_turns_a_later_d8_into_a_d6_is_refused():
    harness = InMemoryCampaign(
        "lens", "new Ana --body 14 --mind 12 --spirit 16 --luck 2", "ability ana Tracking mind --talent d8"
    )
    roll_number = harness.run_line("roll ana tracking --vs 4").entry
    assert 8 in dict(harness.campaign.journal.get_entry(roll_number).inputs.dice)
    message = harness.run_refused("amend 2 ability ana Tracking mind --talent d6").message
    assert message.startswith(f"Entry {roll_number} ")
    assert "a d6 where it rolled a d8" in message


@pytest.mark.parametrize("replacement", ["ask bo agility", "turn ana", "new Cy"])
def test_an_amend_that_removes_an_answered_offer_is_refused(pairs, replacement):
    for line in ("ask ana agility", "ask ana tact", "accept ana"):
        pairs.run_line(line)
    assert pairs.run_refused(f"amend 4 {replacement}").message.startswith("Entry 6 ")


def test_offers_keep_their_owners_when_the_party_changes(pairs):
    for line in ("remove ana", "ask party agility", "decline bo", "undo 4"):
        pairs.run_line(line)
    assert [offer["who"] for offer in pairs.run_line("status").value["offers"]] == ["Ana"]


def test_an_amended_answer_may_refer_to_another_offer(pairs):
    for line in ("ask ana agility", "ask ana tact", "decline ana", "amend 6 decline ana tact"):
        pairs.run_line(line)
    (offer,) = pairs.run_line("status").value["offers"]
    assert "Agility" in offer["text"]


def test_replay_resolves_a_name_to_its_recorded_actor(hexenstein):
    for line in ("rename ana Zed", "rename bo Ana", "hit ana 1", "amend 4 rename ana Yan", "undo 5"):
        hexenstein.run_line(line)
    assert (hexenstein.get_field("yan", "vitality"), hexenstein.get_field("bo", "vitality")) == ("4", "1")


def test_actors_added_by_an_amend_sort_at_the_amended_entry(hexenstein):
    hexenstein.run_line("amend 2 new Bo --count 2")
    assert hexenstein.run_line("who all").value == ["Ana", "Bo", "Bo 2", "Wolf"]


def test_an_amend_reuses_the_recorded_dice_and_note(pairs):
    number = pairs.run_line("roll ana agility --vs 8 -m 'the ledge'").entry
    original = pairs.campaign.journal.get_entry(number)
    pairs.run_line(f"amend {number} roll ana agility --vs 12")
    amended = pairs.campaign.journal.get_entry(number)
    assert (amended.inputs.dice, amended.order.note) == (original.inputs.dice, "the ledge")


def test_repeated_undo_and_redo_visit_each_state(hexenstein):
    states = [hexenstein.get_entities()]
    for line in ("hit ana 1", "hit bo 1", "amend 4 hit ana 3"):
        hexenstein.run_line(line)
        states.append(hexenstein.get_entities())
    for _ in range(2):
        for verb, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
            for state in expected:
                hexenstein.run_line(verb)
                assert hexenstein.get_entities() == state
        assert hexenstein.run_line("redo").entry is None


def test_undoing_a_superseded_correction_is_refused(hexenstein):
    for line in ("hit ana 1", "amend 4 hit ana 2", "amend 4 hit ana 3"):
        hexenstein.run_line(line)
    assert hexenstein.run_refused("undo 5").message == "Entry 6 has since corrected entry 4. Undo it first."
    hexenstein.run_line("undo 5 6")
    assert hexenstein.get_field("ana", "armor") == "1"


@pytest.mark.parametrize(
    "line", ["amend 9 hit ana 1", "amend 4 hit ana 1", "amend 5 hit ana 1", "amend 1 status", "amend 1 undo", "undo 0"]
)
def test_an_invalid_correction_is_refused(hexenstein, line):
    hexenstein.run_line("hit ana 1")
    hexenstein.run_line("undo")
    assert hexenstein.run_refused(line).code in ("unknown", "undone", "invalid")


def test_players_cannot_correct_or_replay(hexenstein):
    for line in ("undo", "redo", "amend 1 new Anna", "replay"):
        assert hexenstein.run_refused(line, hexenstein.create_player("ana")).code == "forbidden"


def test_undo_keeps_the_external_time_before_the_command(hexenstein):
    hexenstein.campaign.clock = 12 * 3600 + 120
    number = hexenstein.run_line("hit bo 1").entry
    hexenstein.run_line(f"undo {number}")
    assert (hexenstein.get_field("bo", "vitality"), hexenstein.get_field("table", "time")) == ("2", "12:02")


def test_external_time_elapses_for_a_command_that_replays_as_a_no_op(hexenstein):
    hexenstein.run_line("hit bo 1")
    hexenstein.campaign.clock = 12 * 3600 + 120
    for line in ("set bo vitality 2", "undo 4"):
        hexenstein.run_line(line)
    assert hexenstein.get_field("table", "time") == "12:02"


def test_undoing_a_tick_reverts_its_time(hexenstein):
    hexenstein.run_line("hit bo 9")
    hexenstein.campaign.clock = 13 * 3600
    hexenstein.run_line(f"undo {hexenstein.campaign.commit_tick().number}")
    assert (hexenstein.get_field("bo", "dead"), hexenstein.get_field("table", "time")) == ("0", "12:00")


def test_public_views_of_a_correction_contain_only_public_changes(hexenstein):
    for line in (
        "new CANARY --npc --vitality 9",
        "hit wolf 1",
        "hit ana 1",
        "hit all 1",
        "amend 6 hit ana 2 -m CANARY",
    ):
        hexenstein.run_line(line)
    hexenstein.run_line("amend 5 hit wolf 2")
    hexenstein.run_line("undo 4")
    views = {
        view.number: view
        for view in build_entry_views(hexenstein.game, hexenstein.campaign.journal.read_since(1), secrets=False)
    }
    assert [line.name for line in views[8].story.lines] == ["Ana", "[6]", "[7]"]
    assert [line.parts for line in views[9].story.lines][:2] == [["now Unstable"], ["now: Hit for 2: Wolf appears"]]
    assert 10 not in views
    assert "CANARY" not in dump_public_history(hexenstein)


def test_an_entry_that_becomes_secret_has_an_empty_public_view(hexenstein):
    hexenstein.run_line("hit bo 1")
    hexenstein.run_line("amend 4 set wolf vitality 1")
    (view,) = build_entry_views(hexenstein.game, [hexenstein.campaign.journal.get_entry(4)], secrets=False)
    assert (view.story.lines, view.verb, view.corrected, view.command) == ([], "amend", True, None)
    (view,) = build_entry_views(hexenstein.game, [hexenstein.campaign.journal.get_entry(4)], secrets=True)
    assert view.command == {"type": "set", "who": "wolf", "field": "vitality", "value": "1"}


def test_a_conflict_error_omits_secrets_for_a_gm_who_cannot_read_them(hexenstein):
    for line in ("new CANARY --npc --aether 7", "spend wolf 1 aether", "set canary aether 3"):
        hexenstein.run_line(line)
    response = hexenstein.send_envelope(
        CommandEnvelope(command={"type": "undo", "entries": [4]}), Principal("tab", "GM", gm=True)
    )
    assert response.message.startswith("Entry 6 could no longer stand.")
    assert "CANARY" not in response.message.upper()


def test_corrections_of_a_hidden_aspect_stay_secret():
    harness = InMemoryCampaign(
        "daggerheart", "new Ana", "aspect add CANARY --hidden", "aspect reword canary 'CANARY two'"
    )
    harness.run_line("aspect add Fog")
    harness.run_line("amend 2 aspect add CANARY --hidden --free 2 --on ana")
    assert "CANARY" in msgspec.json.encode(harness.run_line("undo 3").story).decode()
    for line in ("undo 2", "redo", "undo 4"):
        harness.run_line(line)
    assert "Fog” is gone" in dump_public_history(harness)
    assert "CANARY" not in dump_public_history(harness)
    hidden, absent = (
        harness.run_line(f"why aspect:{name} free", harness.create_player("ana")).value for name in ("canary", "linnet")
    )
    assert hidden | {"who": ""} == absent | {"who": ""}
    assert [cause.after for cause in harness.run_line("why aspect:canary free").value["entries"]] == [2]


def test_a_card_that_an_amend_moved_keeps_its_id_through_later_corrections():
    harness = InMemoryCampaign("daggerheart", "new Ana", "new Bo", "aspect add Fog", "aspect reword fog Mist")
    for line in ("amend 3 aspect add Fog --on ana --free 2", "undo 2"):
        harness.run_line(line)
    assert harness.get_field("aspect:mist", "free") == "2"


def test_amending_a_group_roll_never_reuses_another_rollers_dice():
    harness = InMemoryCampaign("carrington", *list_setup_lines("carrington"))
    entry = harness.run_line("roll ana,bo charm --dice 6,5,1,2").entry
    assert "--dice" in harness.run_refused(f"amend {entry} roll bo charm").message
    harness.run_line(f"amend {entry} roll ana charm")
    assert harness.campaign.journal.get_entry(entry).inputs.dice == [(6, 6), (6, 5)]
    # With one roller, the amend corrects the character, and the dice are reused.
    harness.run_line(f"amend {entry} roll bo charm")
    assert harness.campaign.journal.get_entry(entry).inputs.dice == [(6, 6), (6, 5)]
